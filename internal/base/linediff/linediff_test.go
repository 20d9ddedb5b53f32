package linediff

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func numbered(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "line %d\n", i)
	}
	return text.String()
}

// mutate changes about one line in every odds.
func mutate(r *rand.Rand, text string, odds int, fresh func() string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		switch r.IntN(3 * odds) {
		case 0:
		case 1:
			out.WriteString(fresh())
		case 2:
			out.WriteString(fresh() + line)
		default:
			out.WriteString(line)
		}
	}

	return out.String()
}

func gitIn(t *testing.T, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}
	return cmd
}

// With distinct lines there is one best difference, so the bytes must be git's.
func TestMergeAgreesWithGit(t *testing.T) {
	r, dir, clean, conflicted := rand.New(rand.NewPCG(1, 2)), t.TempDir(), 0, 0
	fresh := func() string { return fmt.Sprintf("new %d\n", r.Int()) }
	for range 200 {
		base := numbered(1 + r.IntN(40))
		shared := mutate(r, base, 40, fresh)
		ours, theirs := mutate(r, shared, 12, fresh), mutate(r, shared, 12, fresh)
		for name, text := range map[string]string{"base": base, "ours": ours, "theirs": theirs} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}

		want, err := gitIn(t, dir, "merge-file", "-p", "ours", "base", "theirs").Output()
		got, conflicts := Merge(base, ours, theirs, "ours", "theirs")
		require.Equal(t, err != nil, conflicts > 0, "git:\n%s\nhere:\n%s", want, got)
		if conflicts == 0 {
			clean++
			require.Equal(t, string(want), got)
			continue
		}

		conflicted++ // git joins conflicts that are near each other, so compare what each choice leaves
		for line := range strings.Lines(string(want)) {
			require.Contains(t, got, line)
		}
	}

	assert.Greater(t, min(clean, conflicted), 30)
}

func TestMergeWithOneSideUnchanged(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	fresh := func() string { return string(rune('a'+r.IntN(3))) + "\n" }
	for range 1000 {
		base := mutate(r, strings.Repeat("a\n", r.IntN(200)), 1, fresh)
		changed := mutate(r, base, 1+r.IntN(9), fresh) + []string{"", "end"}[r.IntN(2)]
		for _, sides := range [][2]string{{changed, base}, {base, changed}, {changed, changed}} {
			got, conflicts := Merge(base, sides[0], sides[1], "", "")
			require.Zero(t, conflicts)
			require.Equal(t, changed, got)
		}
	}
}

func TestMerge(t *testing.T) {
	for name, c := range map[string][4]string{
		"a CRLF checkout":  {"a\nb\nc\n", "A\r\nb\r\nc\r\n", "a\nb\nC\n", "A\nb\nC\n"},
		"a CRLF source":    {"a\r\nb\r\nc\r\n", "A\nb\nc\n", "a\r\nb\r\nC\r\n", "A\r\nb\r\nC\r\n"},
		"no last newline":  {"a\nb", "a\nx", "a\ny", "a\n<<<<<<< us\nx\n=======\ny\n>>>>>>> them\n"},
		"added by both":    {"", "a\nx\nz\n", "a\ny\nz\n", "a\n<<<<<<< us\nx\n=======\ny\n>>>>>>> them\nz\n"},
		"edited a deleted": {"a\nb\n", "a\nB\n", "a\n", "a\n<<<<<<< us\nB\n=======\n>>>>>>> them\n"},
	} {
		got, _ := Merge(c[0], c[1], c[2], "us", "them")
		assert.Equal(t, c[3], got, name)
	}
}

func TestAnEditMergesAmongThousandsOfChanges(t *testing.T) {
	base := numbered(50_000)
	theirs := strings.ReplaceAll(base, "0\n", "0 changed\n")
	got, conflicts := Merge(base, strings.Replace(base, "line 25005\n", "mine\n", 1), theirs, "", "")
	assert.Zero(t, conflicts)
	assert.True(t, got == strings.Replace(theirs, "line 25005\n", "mine\n", 1))
}

func TestUnified(t *testing.T) {
	assert.Empty(t, Unified("a", "b", "x\n", "x\n"))
	assert.Equal(t, "--- a\n+++ b\n@@ -1,2 +1,2 @@\n x\n-y\n+z\n\\ No newline at end of file\n", Unified("a", "b", "x\ny\n", "x\nz"))
}

func TestGitAppliesPatchesBothWays(t *testing.T) {
	r, dir := rand.New(rand.NewPCG(5, 6)), t.TempDir()
	fresh := func() string { return []string{"\n", "x\n", "-- y\r\n", "é\xff\n"}[r.IntN(4)] }
	before, after := map[string]*File{}, map[string]*File{}
	var patch strings.Builder
	for i := range 120 {
		name, text := fmt.Sprintf("файл %d.md", i), mutate(r, numbered(r.IntN(1+i*3)), 1, fresh)
		tails := []string{"", "", "end", "\x00\x00\x00\x00\x00"}
		before[name] = &File{Data: []byte(text + tails[r.IntN(4)])}
		after[name] = &File{Data: []byte("top\n" + mutate(r, text, 1+r.IntN(20), fresh) + tails[r.IntN(4)])}
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), before[name].Data, 0o644))
		switch i % 10 {
		case 0:
			after[name] = nil
		case 1:
			before[name] = nil
			require.NoError(t, os.Remove(filepath.Join(dir, name)))
		}

		patch.WriteString(Patch(name, before[name], after[name]))
	}

	for i, want := range []map[string]*File{after, before} {
		apply := gitIn(t, dir, []string{"apply", "--whitespace=nowarn", "-R"}[:2+i]...)
		apply.Stdin = strings.NewReader(patch.String())
		output, err := apply.CombinedOutput()
		require.NoError(t, err, "%s", output)
		for name, file := range want {
			if data, err := os.ReadFile(filepath.Join(dir, name)); file == nil {
				require.ErrorIs(t, err, os.ErrNotExist)
			} else {
				require.Equal(t, string(file.Data), string(data), name)
			}
		}
	}
}

func BenchmarkUnified(b *testing.B) {
	for _, lines := range []int{40_000, 400_000} {
		r, base := rand.New(rand.NewPCG(7, 8)), numbered(lines)
		changed := mutate(r, base, 3, func() string { return "\n" })
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			for b.Loop() {
				Unified("a", "b", base, changed)
			}
		})
	}
}
