package dream

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/resolver"
)

const savedOnWindows = "\ufeff---\r\nname: deploy\r\ndescription: Deploys the site.\r\n---\r\n先构建。\r\nNo final newline"

func scratchQueue(t *testing.T) *Queue {
	t.Helper()
	root, err := fsx.Resolve(filepath.Join(t.TempDir(), "my project"))
	require.NoError(t, err)
	require.NoError(t, fsx.WriteFile(filepath.Join(root, "shelf.toml"), nil, 0o644))
	t.Setenv("SHELF_HOME", t.TempDir())
	dirs, err := home.Find()
	require.NoError(t, err)
	return OpenQueue(root, dirs)
}

func queueChange(t *testing.T, q *Queue, target string, content []byte) Proposal {
	t.Helper()
	p := newProposal(KindSkillEdit, target, "A change")
	require.NoError(t, p.Change(q.root, target, content))
	_, err := q.Save(t.Context(), []Proposal{p})
	require.NoError(t, err)
	return p
}

func requireBytes(t *testing.T, want string, path ...string) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	require.Equal(t, want, string(data))
}

func quoting(kind Kind, key string, quotes ...string) Proposal {
	p := newProposal(kind, key, key)
	for _, quote := range quotes {
		p.Evidence = append(p.Evidence, Quote{"chat.md", 1, quote})
	}
	return p
}

func TestAcceptHistoryAndRollbackRoundTrip(t *testing.T) {
	for target, content := range map[string][]byte{
		"skills/deploy/SKILL.md":   []byte(savedOnWindows + "\r\nTag first.\xff"),
		".agents/memory/deploy.md": nil,
	} {
		q := scratchQueue(t)
		require.NoError(t, fsx.WriteFile(filepath.Join(q.root, target), []byte(savedOnWindows), 0o644))
		p := queueChange(t, q, target, content)
		_, err := q.Accept(t.Context(), p.ID[:4], AcceptOptions{})
		require.NoError(t, err)
		if content == nil {
			require.NoFileExists(t, filepath.Join(q.root, target))
		} else {
			requireBytes(t, string(content), q.root, target)
		}

		store, err := history.Open(q.root, q.dirs)
		require.NoError(t, err)
		versions, err := store.History(target)
		require.NoError(t, err)
		require.Len(t, versions, 2)
		require.Contains(t, versions[1].Reason, p.ID)
		_, err = store.Rollback(t.Context(), history.Change{Path: target}, history.Previous)
		require.NoError(t, err)
		requireBytes(t, savedOnWindows, q.root, target)

		_, err = q.Accept(t.Context(), p.ID, AcceptOptions{})
		require.Equal(t, "already_decided", string(fault.CodeOf(err)))
	}
}

func TestAcceptRefusesAChangedBase(t *testing.T) {
	q := scratchQueue(t)
	p := queueChange(t, q, ".agents/memory/a.md", []byte("proposed\n"))
	require.NoError(t, fsx.WriteFile(filepath.Join(q.root, p.Target), []byte("by hand\n"), 0o644))
	_, err := q.Accept(t.Context(), p.ID, AcceptOptions{})
	require.Equal(t, "stale_base", string(fault.CodeOf(err)))
	requireBytes(t, "by hand\n", q.root, p.Target)
	_, err = q.Get(p.ID)
	require.NoError(t, err, "it is still pending")
}

func TestAContradictionCanOnlyBeDismissed(t *testing.T) {
	q := scratchQueue(t)
	p := quoting(KindContradiction, "tabs", "use tabs", "never use tabs")
	_, err := q.Save(t.Context(), []Proposal{p})
	require.NoError(t, err)
	_, err = q.Accept(t.Context(), p.ID, AcceptOptions{})
	require.Equal(t, "not_acceptable", string(fault.CodeOf(err)))
	_, err = q.Reject(t.Context(), p.ID)
	require.NoError(t, err)
	left, err := q.Save(t.Context(), []Proposal{p})
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestARejectedPatternStaysAwayInNewWords(t *testing.T) {
	q := scratchQueue(t)
	p := quoting(KindCorrection, "pnpm", "No, use pnpm and never npm here.", "We use pnpm.")
	_, err := q.Save(t.Context(), []Proposal{p})
	require.NoError(t, err)
	_, err = q.Reject(t.Context(), p.ID)
	require.NoError(t, err)

	other := quoting(KindCorrection, "tabs", "Indent with tabs.", "Tabs, please.")
	left, err := q.Undecided([]Proposal{
		quoting(KindCorrection, "pnpm", "all new words"),
		quoting(KindCorrection, "prefer pnpm", "use pnpm and never npm", "pnpm only!", "Stop using npm."),
		quoting(KindSkillEdit, "install", "we use pnpm", "pnpm only!"),
		other,
	})

	require.NoError(t, err)
	require.Equal(t, []Proposal{other}, left)
}

func TestAChangeToAnInstalledSkill(t *testing.T) {
	const target, changed = ".agents/skills/deploy/SKILL.md", savedOnWindows + "\r\nTag first.\r\n"

	accept := func(t *testing.T, q *Queue, source string) Decision {
		require.NoError(t, fsx.WriteFile(filepath.Join(source, "SKILL.md"), []byte(savedOnWindows), 0o644))
		project, err := resolver.Open(resolver.Options{Dir: q.root})
		require.NoError(t, err)
		_, err = project.Add(t.Context(), []string{source}, resolver.AddOptions{})
		require.NoError(t, err)
		installed, err := project.List(t.Context())
		require.NoError(t, err)
		done, err := q.Accept(t.Context(), queueChange(t, q, target, []byte(changed)).ID, AcceptOptions{Installed: installed})
		require.NoError(t, err)
		return done
	}

	t.Run("goes to a source in the project", func(t *testing.T) {
		q := scratchQueue(t)
		require.Equal(t, "tools/deploy/SKILL.md", accept(t, q, filepath.Join(q.root, "tools", "deploy")).Target)
		requireBytes(t, changed, q.root, "tools/deploy/SKILL.md")
	})

	t.Run("is otherwise a patch that git takes", func(t *testing.T) {
		q, repository := scratchQueue(t), t.TempDir()
		source := filepath.Join(repository, "skills", "deploy")
		done := accept(t, q, source)
		requireBytes(t, savedOnWindows, q.root, target)
		for _, args := range [][]string{{"init", repository}, {"-C", source, "-c", "core.autocrlf=false", "apply", done.PatchFile}} {
			out, err := exec.CommandContext(t.Context(), "git", args...).CombinedOutput()
			require.NoError(t, err, string(out))
		}

		requireBytes(t, changed, source, "SKILL.md")
	})
}

func TestTheStoredQueueIsStillRead(t *testing.T) {
	q := scratchQueue(t)
	stored, err := os.ReadFile("../../../fixtures/formats/proposals-v1/proposals.json")
	require.NoError(t, err)
	require.NoError(t, fsx.WriteFile(q.path, stored, 0o600))
	left, err := q.Undecided([]Proposal{quoting(KindCorrection, "squash", "Always squash before merging.")})
	require.NoError(t, err)
	require.Empty(t, left)
	_, err = q.Accept(t.Context(), "5c1f0a77", AcceptOptions{})
	require.NoError(t, err)
	requireBytes(t, "Indent with tabs.\n", q.root, ".agents/memory/tabs.md")

	require.NoError(t, fsx.WriteFile(q.path, []byte(strings.Replace(string(stored), `"version": 1`, `"version": 2`, 1)), 0o600))
	_, err = q.Save(t.Context(), nil)
	require.Equal(t, "newer_format", string(fault.CodeOf(err)))
}
