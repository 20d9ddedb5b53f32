package resolver

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

func put(t testing.TB, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}

func get(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func scratchUser(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("SHELF_HOME", t.TempDir())
}

func sample(t *testing.T, name, body string) string {
	dir := filepath.Join(t.TempDir(), name)
	put(t, dir+"/SKILL.md", "---\nname: "+name+"\ndescription: Does one job well. Use when that job comes up.\n---\n"+body+"\n")
	return dir
}

func project(t *testing.T, toml string, sources ...string) *Project {
	dir := t.TempDir()
	put(t, dir+"/shelf.toml", toml)
	p, err := Open(Options{Dir: dir})
	require.NoError(t, err)
	if len(sources) > 0 {
		_, err = p.Add(t.Context(), sources, AddOptions{})
		require.NoError(t, err)
	}
	return p
}

func TestBuiltinFollowsShelving(t *testing.T) {
	scratchUser(t)
	p := project(t, "", sample(t, "a", "one"))
	own := p.root + "/.agents/skills/shelf/SKILL.md"
	_, err := p.Shelve(t.Context(), []string{"*"}, ChangeOptions{})
	require.NoError(t, err)
	require.FileExists(t, own)
	_, err = p.Check(t.Context())
	require.NoError(t, err)
	_, err = p.Unshelve(t.Context(), []string{"a"}, ChangeOptions{})
	require.NoError(t, err)
	require.NoFileExists(t, own)
	put(t, p.root+"/shelf.toml", "builtin = true\n"+get(t, p.root+"/shelf.toml"))
	_, err = p.Install(t.Context(), InstallOptions{})
	require.NoError(t, err)
	require.FileExists(t, own)

	put(t, own, "mine")
	_, err = p.Install(t.Context(), InstallOptions{ChangeOptions: ChangeOptions{Force: true}})
	require.NoError(t, err)
	require.Equal(t, "mine", get(t, own))
	put(t, p.root+"/.agents/skills/a/notes.md", "an edit")
	_, err = p.Shelve(t.Context(), []string{"a"}, ChangeOptions{})
	require.Equal(t, "edited", string(fault.CodeOf(err)))
}

func TestBudgetIgnoresFalseCounts(t *testing.T) {
	scratchUser(t)
	store := t.TempDir()
	_, err := registry.NewClient(registry.Options{}).Publish(t.Context(), sample(t, "big", strings.Repeat("word ", 500)),
		registry.PublishOptions{Registry: store, Version: "1.0.0"})
	require.NoError(t, err)

	// The forged config keeps its size, and each digest above it is renewed.
	var rewrite func(pattern *regexp.Regexp, with func(string) string)
	rewrite = func(pattern *regexp.Regexp, with func(string) string) {
		blobs, _ := filepath.Glob(store + "/big/blobs/sha256/*")
		for _, path := range append(blobs, store+"/big/index.json") {
			before := get(t, path)
			after := pattern.ReplaceAllStringFunc(before, with)
			if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(after))); after != before && filepath.Ext(path) == "" {
				put(t, filepath.Join(filepath.Dir(path), sum), after)
				rewrite(regexp.MustCompile(filepath.Base(path)), func(string) string { return sum })
			} else if after != before {
				put(t, path, after)
			}
		}
	}

	rewrite(regexp.MustCompile(`"(index|body)":\d+`), func(field string) string {
		key, count, _ := strings.Cut(field, ":")
		return fmt.Sprintf("%s:%*d", key, len(count), 1)
	})

	for _, budget := range []string{"body = 100", "index = 5"} {
		p := project(t, fmt.Sprintf("registry = %q\n[budget]\n%s\n", store, budget))
		repository, err := registry.NewClient(registry.Options{}).Repository(filepath.Join(store, "big"))
		require.NoError(t, err)
		versions, err := repository.Versions(t.Context())
		require.NoError(t, err)
		claim, err := repository.Release(t.Context(), versions[0].Tag)
		require.NoError(t, err)
		require.Equal(t, []int{1, 1}, []int{claim.Tokens.Index, claim.Tokens.Body}, "the false claim is served")

		info, err := p.Info(t.Context(), "big", nil)
		require.NoError(t, err)
		require.Greater(t, info.Tokens.Body, 100, "info counts the content")

		_, err = p.Add(t.Context(), []string{"big"}, AddOptions{})
		require.Equal(t, "over_budget", string(fault.CodeOf(err)), err)
		require.Equal(t, 3, fault.Status(err))
		require.NoFileExists(t, p.root+"/shelf.lock")
		require.NoDirExists(t, p.root+"/.agents/skills/big")
	}
}

func TestRestoreInstallsNothingNewFromAHostileLock(t *testing.T) {
	scratchUser(t)
	good := sample(t, "good", "fine")
	p := project(t, "", good, sample(t, "swapped", "fine"))

	// Another project fills the cache, and supplies a valid lock and state.
	other := project(t, "", good, sample(t, "swapped", "hostile"), sample(t, "fresh", "hostile"))
	put(t, other.root+"/skills/linked/SKILL.md", get(t, sample(t, "linked", "hostile")+"/SKILL.md"))
	_, err := other.Add(t.Context(), []string{"./skills/linked"}, AddOptions{})
	require.NoError(t, err)
	for _, file := range []string{"/shelf.toml", "/shelf.lock", "/skills/linked/SKILL.md"} {
		put(t, p.root+file, get(t, other.root+file))
	}

	for _, dir := range []string{"/.agents", "/.claude", "/.shelf"} {
		require.NoError(t, os.RemoveAll(p.root+dir))
	}

	require.NoError(t, os.CopyFS(p.root+"/.shelf", os.DirFS(other.root+"/.shelf")))

	restored, named, err := p.Restore(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{"good"}, restored)
	require.Equal(t, []string{"fresh", "linked", "swapped"}, named)
	for _, dir := range []string{"/.agents/skills/", "/.claude/skills/"} {
		found, _ := filepath.Glob(p.root + dir + "*")
		require.Equal(t, []string{filepath.Join(p.root, dir, "good")}, found)
	}

	require.Equal(t, get(t, other.root+"/shelf.lock"), get(t, p.root+"/shelf.lock"))
}

func TestAnotherVersionsBuiltin(t *testing.T) {
	scratchUser(t)
	p := project(t, "builtin = true\n", sample(t, "a", "one"))
	own, older := p.root+"/.agents/skills/shelf/SKILL.md", "---\nname: shelf\ndescription: Older.\n---\n"
	sum := sha256.Sum256([]byte(older))
	older += fmt.Sprintf("<!-- written by shelf, format 1: %x -->\n", sum[:8])
	put(t, own, older)
	require.NoError(t, os.RemoveAll(p.root+"/.shelf"))
	_, err := p.Check(t.Context())
	require.NoError(t, err)
	_, err = p.Install(t.Context(), InstallOptions{Frozen: true})
	require.NoError(t, err)
	require.Equal(t, older, get(t, own))
	_, err = p.Install(t.Context(), InstallOptions{})
	require.NoError(t, err)
	require.Equal(t, string(builtin.Document()), get(t, own))
}

func TestBrokenBudgetRefusesOnlyWhatIsWorse(t *testing.T) {
	scratchUser(t)
	p := project(t, "builtin = true\n", sample(t, "a", "one"))
	put(t, p.root+"/shelf.toml", get(t, p.root+"/shelf.toml")+"\n[budget]\nindex = 1\n")
	_, err := p.Add(t.Context(), []string{sample(t, "b", "two")}, AddOptions{Shelved: true})
	require.NoError(t, err)
	_, err = p.Unshelve(t.Context(), []string{"b"}, ChangeOptions{})
	require.Equal(t, "over_budget", string(fault.CodeOf(err)))
	_, err = p.Install(t.Context(), InstallOptions{})
	require.NoError(t, err)
}

func BenchmarkShelvedListing(b *testing.B) {
	for _, count := range []int{10, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			b.Setenv("SHELF_HOME", b.TempDir())
			p, err := Open(Options{Dir: b.TempDir()})
			require.NoError(b, err)
			for i := range count {
				put(b, fmt.Sprintf("%s/skills/s%d/SKILL.md", p.root, i), fmt.Sprintf("---\nname: s%d\ndescription: A job.\n---\nDo it.\n", i))
			}

			_, err = p.Add(b.Context(), []string{"./skills"}, AddOptions{Selection: Selection{All: true}, Shelved: true})
			require.NoError(b, err)
			for b.Loop() {
				listed, _ := filepath.Glob(p.root + "/.agents/skills/*")
				require.Len(b, listed, 1)
				bundle, err := skill.Load(listed[0])
				require.NoError(b, err)
				require.Less(b, index.Measure(bundle).Index, 90)
				b.ReportMetric(float64(index.Measure(bundle).Index), "tokens")
			}
		})
	}
}
