package dream

import (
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

func TestCountingOnRealConversations(t *testing.T) {
	s := newSleeper(t)
	s.chats = filepath.Join(testenv.Data(t, "transcripts"), "claude-code", "entire-cli")

	p := s.only()
	assert.Contains(t, p.Diff, "mise run lint")
	assert.NotContains(t, p.Diff, "test:ci", "it was refused once")
	for _, q := range p.Evidence {
		data, err := os.ReadFile(q.File)
		require.NoError(t, err)
		assert.Contains(t, strings.Split(string(data), "\n")[q.Line-1], q.Quote)
	}

	groups := s.result().Groups
	assert.True(t, slices.ContainsFunc(groups, func(g Group) bool { return strings.Contains(g.Command, "merge-conflicts") }))
}

func (s *sleeper) dream() ([]Proposal, Stats) {
	sources, stats := s.gather()
	result, err := Propose(s.tb.Context(), sources, s.Options)
	require.NoError(s.tb, err)
	return result.Proposals, stats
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

	time.Sleep(minFileAge)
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
