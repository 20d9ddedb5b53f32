package dream

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

func TestLabelledPatternsAreFound(t *testing.T) {
	root := testenv.Data(t, "transcripts")
	data, err := os.ReadFile(filepath.Join(root, "labels.json"))
	require.NoError(t, err)
	var labels struct {
		Across struct {
			Directory string
			Expected  []struct{ Substring string }
		} `json:"cross_session"`
	}
	require.NoError(t, json.Unmarshal(data, &labels))
	require.NotEmpty(t, labels.Across.Expected)

	s := newSleeper(t)
	s.chats = filepath.Join(root, labels.Across.Directory)
	proposals, _ := s.dream()
	for _, want := range labels.Across.Expected {
		assert.True(t, slices.ContainsFunc(proposals, func(p Proposal) bool { return strings.Contains(p.Diff, want.Substring) }), want.Substring)
	}
	const contested = "test:ci"
	assert.True(t, slices.ContainsFunc(proposals, func(p Proposal) bool { return p.Kind == KindContradiction && strings.Contains(p.Summary, contested) }))
	for _, p := range proposals {
		assert.NotContains(t, p.Diff, contested)
		assert.NotContains(t, p.Diff, "too slow")
		assert.GreaterOrEqual(t, p.Conversations, 2)
		for _, q := range p.Evidence {
			data, err := os.ReadFile(q.File)
			require.NoError(t, err)
			assert.Contains(t, strings.Split(string(data), "\n")[q.Line-1], q.Quote)
		}
	}
	again, stats := s.dream()
	assert.Equal(t, proposals, again)
	assert.Zero(t, stats.Read)
}

// BenchmarkDream takes 1,000 transcripts of over 500 MB: real ones, each copy with IDs of its own.
func BenchmarkDream(b *testing.B) {
	originals, err := filepath.Glob(filepath.Join(testenv.Data(b, "transcripts"), "claude-code", "entire-cli", "*.jsonl"))
	require.NoError(b, err)
	s, size := newSleeper(b), 0
	id := regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}-)`)
	for first, path := range originals {
		data, err := os.ReadFile(path)
		require.NoError(b, err)
		pattern := id.ReplaceAllString(string(data), "\x00$1")
		for i := first; i < 1000; i += len(originals) {
			content := strings.ReplaceAll(pattern, "\x00", fmt.Sprintf("%08x", i))
			s.put(s.chats, fmt.Sprint(i, ".jsonl"), content)
			size += len(content)
		}
	}
	time.Sleep(settled)
	b.Run("first", func(b *testing.B) {
		b.SetBytes(int64(size))
		for b.Loop() {
			s.Dirs.Cache = s.tb.TempDir()
			_, stats := s.dream()
			require.Equal(b, 1000, stats.Read)
		}
	})
	b.Run("again", func(b *testing.B) {
		s.dream()
		for b.Loop() {
			proposals, stats := s.dream()
			require.NotEmpty(b, proposals)
			require.Zero(b, stats.Read)
		}
	})
}
