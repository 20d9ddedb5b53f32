// Package txn changes many paths of a project as one.
//
// Everything is first staged outside the skills folders. Then a journal of the
// steps is written, and each path is swapped in one rename. A run that dies
// before the journal has changed nothing; after it, [Recover] finishes the
// work. A path that someone changed since it was planned is never replaced.
//
// The journal lives in the user's own data folder, because a cloned project
// could bring a forged one. The caller holds the project's lock.
package txn

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
)

const (
	formatVersion = 1
	stagingPrefix = "staging-"
)

// A Step replaces what is at Dest: with what is staged, with a link, or with nothing.
type Step struct {
	Dest   string `json:"dest"`
	Before string `json:"before"` // the fingerprint that Dest must still have
	Staged string `json:"staged,omitempty"`
	After  string `json:"after,omitempty"` // the fingerprint of Staged
	Link   string `json:"link,omitempty"`
}

// A Txn is a change being staged.
type Txn struct {
	journal string
	staging string
	slots   atomic.Int64
}

type record struct {
	Version int    `json:"version"`
	Staging string `json:"staging"`
	Steps   []Step `json:"steps"`
}

// Begin starts a change staged in the project's local folder.
func Begin(local, journal string) (*Txn, error) {
	t := &Txn{journal: journal, staging: filepath.Join(local, stagingPrefix+rand.Text())}
	return t, os.Mkdir(t.staging, 0o755)
}

// Slot returns a free path to stage something at. It is safe for concurrent use.
func (t *Txn) Slot() string { return filepath.Join(t.staging, strconv.FormatInt(t.slots.Add(1), 10)) }

// StageFile returns the step that gives the file dest new content.
func (t *Txn) StageFile(dest, before string, data []byte, flush bool) (Step, error) {
	step := Step{Dest: dest, Before: before, Staged: t.Slot()}
	if err := fsx.Create(step.Staged, data, 0o644, flush); err != nil {
		return step, err
	}

	if info, err := os.Lstat(dest); err == nil && info.Mode().IsRegular() {
		if err := os.Chmod(step.Staged, info.Mode().Perm()); err != nil {
			return step, err
		}
	}

	staged, err := edits.List(step.Staged)
	if err == nil {
		step.After = staged.Fingerprint
	}
	return step, err
}

// Discard drops what was staged, unless a journal still needs it.
func (t *Txn) Discard() {
	if !fsx.Exists(t.journal) {
		_ = os.RemoveAll(t.staging) // else the next Recover sweeps it
	}
}

// Commit takes the steps, in order.
func (t *Txn) Commit(steps []Step) error {
	made := map[string]bool{}
	for _, step := range steps {
		now, err := edits.List(step.Dest)
		if err != nil {
			return err
		}
		if now.Fingerprint != step.Before {
			return changedMeanwhile(step.Dest)
		}

		parent := filepath.Dir(step.Dest)
		creates := step.Staged != "" || step.Link != ""
		if creates && !made[parent] {
			if err := os.MkdirAll(parent, 0o755); err != nil {
				return err
			}
			made[parent] = true
		}
	}

	r := record{formatVersion, t.staging, steps}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := fsx.WriteFile(t.journal, data, 0o600); err != nil {
		return err
	}
	return r.finish(t.journal, Step.take)
}

var errChanged = errors.New("was changed while shelf was working, and is left as it is")

func changedMeanwhile(path string) error {
	return fault.New(fault.ChangedMeanwhile, "%s %w", path, errChanged).WithHint("run: shelf install")
}

// Recover finishes a change that was interrupted, and sweeps up abandoned
// staging. Where the project has moved on since, the remaining steps are dropped.
func Recover(local, journal string) error {
	data, err := os.ReadFile(journal)
	if err == nil {
		var r record
		if err := json.Unmarshal(data, &r); err != nil || r.Version != formatVersion {
			return fault.New(fault.NewerFormat, "%s is not a journal of format version %d", journal, formatVersion).
				WithHint("run the shelf that was interrupted here again, or delete that file")
		}
		if i := slices.IndexFunc(r.Steps, Step.rerouted); i >= 0 {
			r.Steps = r.Steps[:i]
		}
		if err := r.finish(journal, Step.retake); err != nil && !errors.Is(err, errChanged) {
			return err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	entries, _ := os.ReadDir(local) // there may be no such folder yet
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), stagingPrefix) {
			_ = os.RemoveAll(filepath.Join(local, entry.Name())) // only litter is at stake
		}
	}
	return nil
}

// rerouted reports whether the folder that was planned for is gone, or is now behind a link.
func (s Step) rerouted() bool {
	resolved, err := filepath.EvalSymlinks(filepath.Dir(s.Dest))
	return err != nil || resolved != filepath.Dir(s.Dest)
}

func (r record) finish(journal string, take func(s Step, aside string) error) error {
	var err error

	// Staging is gone only if the project was cleaned or replaced.
	staged := fsx.Exists(r.Staging)
	for i := 0; staged && err == nil && i < len(r.Steps); i++ {
		err = take(r.Steps[i], filepath.Join(r.Staging, "old-"+strconv.Itoa(i)))
	}

	if err != nil && !errors.Is(err, errChanged) {
		return fault.New(fault.Unfinished, "%w", err).WithHint("mend that, and the next shelf command will finish the change")
	}
	if removeErr := os.Remove(journal); removeErr != nil {
		return removeErr
	}

	_ = os.RemoveAll(r.Staging) // else the next Recover sweeps it
	return err
}

// retake is [Step.take] for a step that a crash may have interrupted at any point.
func (s Step) retake(aside string) error {
	if s.Staged != "" {
		switch staged, err := edits.List(s.Staged); {
		case err != nil:
			return err
		case !staged.Exists() || staged.Fingerprint == s.Before:
			return nil // it was moved or exchanged already
		case staged.Fingerprint != s.After: // as after chmod -R: there is no telling which copy this is
			return changedMeanwhile(s.Dest)
		}
	}
	return s.take(aside)
}

// take moves what it displaces to aside.
func (s Step) take(aside string) error {
	now, err := edits.List(s.Dest)
	switch {
	case err != nil:
		return err
	case s.Link != "" && now.Link == s.Link:
		return nil
	case now.Exists() && now.Fingerprint != s.Before:
		return changedMeanwhile(s.Dest)
	}

	if s.Staged != "" {
		return s.swap(now, aside)
	}

	if now.Link != "" {
		err = os.Remove(s.Dest)
	} else if now.Exists() {
		err = os.Rename(s.Dest, aside)
	}

	if err != nil || s.Link == "" {
		return err
	}
	return os.Symlink(s.Link, s.Dest)
}

func (s Step) swap(now *edits.Listing, aside string) error {
	if info, err := os.Lstat(s.Staged); err == nil && info.Mode().IsRegular() {
		return s.replaceFile(info.Mode().Perm())
	}

	if now.Exists() {
		if fsx.Exchange(s.Staged, s.Dest) == nil {
			return nil
		}
		if err := os.Rename(s.Dest, aside); err != nil {
			return err
		}
	}
	return os.Rename(s.Staged, s.Dest)
}

func (s Step) replaceFile(perm fs.FileMode) error {
	if os.Rename(s.Staged, s.Dest) == nil {
		return nil
	}

	// The user's own manifest may be on another file system than their skills.
	data, err := os.ReadFile(s.Staged)
	if err == nil {
		err = fsx.WriteFile(s.Dest, data, perm)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", s.Dest, err)
	}
	return os.Remove(s.Staged)
}
