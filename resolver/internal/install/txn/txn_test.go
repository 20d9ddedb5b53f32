package txn

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
)

// A scene is a staged change with one step of each kind.
type scene struct {
	*testing.T
	root, local, journal string
	txn                  *Txn
	steps                []Step
}

// The places of some steps, and their number.
const (
	swapStep  = 1
	dropStep  = 4
	stepCount = 6
)

func newScene(t *testing.T) *scene {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	s := &scene{T: t, root: root, local: filepath.Join(root, "local"), journal: filepath.Join(t.TempDir(), "journal.json")}
	s.write(map[string]string{"lock": "old", "local/state": "old", "skills/swapped/a": "old", "skills/swapped/b": "old", "skills/dropped/a": "old"})
	s.txn, err = Begin(s.local, s.journal)
	require.NoError(t, err)
	file := func(name string) Step {
		step, err := s.txn.StageFile(s.path(name), s.fingerprint(s.path(name)), []byte("new"), false)
		require.NoError(t, err)
		return step
	}

	tree := func(name string) Step {
		slot := s.txn.Slot()
		testenv.WriteFiles(t, slot, map[string]string{"a": "new", "b": "new"})
		return Step{Dest: s.path(name), Before: s.fingerprint(s.path(name)), Staged: slot, After: s.fingerprint(slot)}
	}

	s.steps = []Step{
		file("lock"), tree("skills/swapped"), tree("skills/added"), {Dest: s.path("skills/link"), Link: "added"},
		{Dest: s.path("skills/dropped"), Before: s.fingerprint(s.path("skills/dropped"))}, file("local/state"),
	}
	return s
}

func (s *scene) path(name string) string       { return filepath.Join(s.root, filepath.FromSlash(name)) }
func (s *scene) write(files map[string]string) { testenv.WriteFiles(s, s.root, files) }
func (s *scene) aside(i int) string            { return filepath.Join(s.txn.staging, fmt.Sprint("old-", i)) }

func (s *scene) fingerprint(path string) string {
	listing, err := edits.List(path)
	require.NoError(s, err)
	return listing.Fingerprint
}

func (s *scene) read(name string) string {
	data, err := os.ReadFile(s.path(name))
	require.NoError(s, err)
	return string(data)
}

// dieAfter leaves things as a process does that is killed after so many steps.
func (s *scene) dieAfter(taken int) {
	data, err := json.Marshal(record{formatVersion, s.txn.staging, s.steps})
	require.NoError(s, err)
	require.NoError(s, fsx.WriteCache(s.journal, data))
	for i, step := range s.steps[:taken] {
		require.NoError(s, step.take(s.aside(i)))
	}
}

func (s *scene) recoverCleanly() {
	require.NoError(s, Recover(s.local, s.journal))
	assert.NoFileExists(s, s.journal)
	assert.NoDirExists(s, s.txn.staging)
}

func (s *scene) requireFinished() {
	for _, name := range []string{"lock", "local/state", "skills/swapped/a", "skills/swapped/b", "skills/added/a", "skills/link/b"} {
		require.Equal(s, "new", s.read(name), name)
	}
	require.NoDirExists(s, s.path("skills/dropped"))
}

func afterEachStep(t *testing.T, check func(s *scene, taken int)) {
	for taken := range stepCount + 1 {
		t.Run(fmt.Sprint(taken), func(t *testing.T) {
			s := newScene(t)
			s.dieAfter(taken)
			check(s, taken)
		})
	}
}

func TestCommitTakesEveryStep(t *testing.T) {
	s := newScene(t)
	require.NoError(t, s.txn.Commit(s.steps))
	s.requireFinished()
	assert.NoFileExists(t, s.journal)
	assert.NoDirExists(t, s.txn.staging)
}

func TestCommitChangesNothingAfterAnEditDuringStaging(t *testing.T) {
	s := newScene(t)
	s.write(map[string]string{"skills/dropped/a": "my edit"})
	assert.Equal(t, "changed_meanwhile", string(fault.CodeOf(s.txn.Commit(s.steps))))
	assert.Equal(t, "old", s.read("lock"))
	assert.Equal(t, "my edit", s.read("skills/dropped/a"))
}

func TestDyingBeforeTheJournalChangesNothing(t *testing.T) {
	s := newScene(t)
	s.recoverCleanly()
	assert.Equal(t, "old", s.read("lock"))
	assert.NoDirExists(t, s.path("skills/added"))
}

func TestRecoverFinishesAfterAnyStep(t *testing.T) {
	afterEachStep(t, func(s *scene, _ int) {
		s.recoverCleanly()
		s.requireFinished()
	})
}

func TestRecoverFinishesASwapMadeOfTwoRenames(t *testing.T) {
	s := newScene(t)
	s.dieAfter(swapStep)
	require.NoError(t, os.Rename(s.steps[swapStep].Dest, s.aside(swapStep)))
	s.recoverCleanly()
	s.requireFinished()
}

func TestAnEditBeforeRecoveryIsKept(t *testing.T) {
	for step, name := range map[int]string{0: "lock", swapStep: "skills/swapped/a", dropStep: "skills/dropped/a"} {
		t.Run(name, func(t *testing.T) {
			afterEachStep(t, func(s *scene, taken int) {
				s.write(map[string]string{name: "my edit"})
				s.recoverCleanly()
				assert.Equal(s, "my edit", s.read(name))
				if taken <= step {
					assert.Equal(s, "old", s.read("local/state"), "the last step vouches for all the others")
				}
			})
		})
	}
}

func TestATouchedStagedCopyIsNotTakenForInstalled(t *testing.T) {
	s := newScene(t)
	s.dieAfter(swapStep)
	require.NoError(t, os.Chmod(filepath.Join(s.steps[swapStep].Staged, "a"), 0o444))
	s.recoverCleanly()
	assert.Equal(t, "old", s.read("skills/swapped/a"))
	assert.Equal(t, "old", s.read("local/state"))
}

func TestRecoverDropsTheRestOnceStagingIsCleanedAway(t *testing.T) {
	s := newScene(t)
	s.dieAfter(swapStep)
	require.NoError(t, os.RemoveAll(s.local))
	s.recoverCleanly()
	assert.Equal(t, "old", s.read("skills/dropped/a"))
}

func TestRecoverFollowsNoNewLink(t *testing.T) {
	s := newScene(t)
	s.dieAfter(swapStep)
	elsewhere := filepath.Join(t.TempDir(), "skills")
	require.NoError(t, os.Rename(s.path("skills"), elsewhere))
	require.NoError(t, os.Symlink(elsewhere, s.path("skills")))
	s.recoverCleanly()
	assert.Equal(t, "old", s.read("skills/swapped/a"))
}

func TestANewerJournalIsRefused(t *testing.T) {
	s := newScene(t)
	require.NoError(t, fsx.WriteCache(s.journal, []byte(`{"version": 2}`)))
	assert.Equal(t, "newer_format", string(fault.CodeOf(Recover(s.local, s.journal))))
	assert.DirExists(t, s.txn.staging)
}
