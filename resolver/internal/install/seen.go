package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/gitx"
)

const seenVersion = 1

// seenEdits lists the edits that shelf has seen in a project, each with its
// backup. It lives in the user's data folder, which git clean does not reach.
type seenEdits struct {
	Version int                 `json:"version"`
	Present map[string]seenEdit `json:"present"` // by the copy's path from the root
	Lost    []LostEdit          `json:"lost"`    // until a change reports them

	unsaved bool
}

type seenEdit struct {
	Backup  string   `json:"backup"`
	Files   []string `json:"files"`
	Tracked bool     `json:"tracked,omitempty"` // git tracks each of them, so their loss is not reported
}

// A LostEdit is an edit that something other than shelf removed.
type LostEdit struct {
	Path   string `json:"path"` // of the copy, from the root
	Backup string `json:"backup"`
}

func (e LostEdit) String() string {
	return fmt.Sprintf("edits that you made in %s are gone; there is a backup in %s", e.Path, e.Backup)
}

func seenPath(data string) string { return filepath.Join(data, "edits.json") }

// readSeen starts afresh where there is no list that it can read. The backups stay.
func readSeen(data string) *seenEdits {
	const maxSize = 64 << 20

	var seen seenEdits
	content, err := fsx.ReadFile(seenPath(data), maxSize)
	readable := err == nil && json.Unmarshal(content, &seen) == nil
	if !readable || seen.Version != seenVersion || seen.Present == nil {
		return &seenEdits{Version: seenVersion, Present: map[string]seenEdit{}}
	}
	return &seen
}

func (s *seenEdits) save(data string) error {
	if !s.unsaved {
		return nil
	}

	content, err := json.Marshal(s)
	if err != nil {
		return err
	}

	s.unsaved = false
	return fsx.WriteFile(seenPath(data), content, 0o600)
}

func (s *seenEdits) forget(at string) {
	if _, ok := s.Present[at]; ok {
		delete(s.Present, at)
		s.unsaved = true
	}
}

// LostEdits lists the lost edits that no change has reported yet. data is as in [Request].
func LostEdits(data string) []LostEdit { return readSeen(data).Lost }

// TakeLostEdits is [LostEdits] for a caller that reports them, after which they are forgotten.
func TakeLostEdits(data string) ([]LostEdit, error) {
	seen := readSeen(data)
	lost := seen.Lost
	seen.Lost, seen.unsaved = nil, len(lost) > 0
	return lost, seen.save(data)
}

// backUpFoundEdits notes the edits that are gone, and backs up those that the jobs
// found. Where the plan goes ahead, it leaves out what Commit will back up.
func (p *Plan) backUpFoundEdits(ctx context.Context, goesAhead bool) error {
	p.seen = readSeen(p.Data)
	p.noteLost()

	var failures []error
	for _, j := range p.jobs {
		_, wanted := p.Want[j.name]
		_, wasLocked := p.Old[j.name]
		locked := wanted || wasLocked
		for _, edited := range j.foundEdits {
			replaced := goesAhead && slices.Contains(j.toBackUp, edited.path)
			if locked && !replaced {
				failures = append(failures, p.trackEdits(ctx, edited))
			}
		}
	}
	return errors.Join(append(failures, p.seen.save(p.Data))...)
}

// backUpWrittenEdits brings the list up to date with what the plan has changed.
func (p *Plan) backUpWrittenEdits(ctx context.Context) error {
	var failures []error
	for _, j := range p.jobs {
		for _, step := range slices.Concat(j.adds, j.drops) {
			p.seen.forget(p.Layout.Rel(step.Dest))
		}
		for _, edited := range j.written {
			failures = append(failures, p.trackEdits(ctx, edited))
		}
	}
	return errors.Join(append(failures, p.seen.save(p.Data))...)
}

func (p *Plan) trackEdits(ctx context.Context, edited editedCopy) error {
	at, backup := p.Layout.Rel(edited.path), p.backupPath(edited)
	if err := saveEdits(edited, backup); err != nil {
		return fmt.Errorf("backing up the edits in %s: %w", at, err)
	}
	if edited.onlyBase || p.seen.Present[at].Backup == backup {
		return nil
	}

	p.seen.Present[at] = seenEdit{Backup: backup, Files: edited.changed, Tracked: p.gitTracks(ctx, edited)}
	p.seen.Lost = slices.DeleteFunc(p.seen.Lost, func(lost LostEdit) bool { return lost.Backup == backup }) // it was put back
	p.seen.unsaved = true
	return nil
}

func (p *Plan) noteLost() {
	if len(p.seen.Present) == 0 {
		return
	}

	jobs := map[string]*job{}
	for _, j := range p.jobs {
		jobs[j.name] = j
	}

	for _, at := range slices.Sorted(maps.Keys(p.seen.Present)) {
		seen := p.seen.Present[at]
		if !p.isGone(jobs[path.Base(at)], at, seen) {
			continue
		}

		p.seen.forget(at)
		lost := LostEdit{Path: at, Backup: seen.Backup}
		if !seen.Tracked && !slices.Contains(p.seen.Lost, lost) {
			p.seen.Lost = append(p.seen.Lost, lost)
		}
	}
}

// isGone reports whether any file that had edits has none now. j is nil if the skill has no job.
func (p *Plan) isGone(j *job, at string, seen seenEdit) bool {
	dir := filepath.FromSlash(at)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(p.Layout.Root, dir)
	}

	if !fsx.Exists(dir) {
		return true
	}
	if j == nil {
		return false
	}

	for _, edited := range j.foundEdits {
		if edited.path != dir || len(edited.changed) == 0 {
			continue
		}

		still := make(map[string]bool, len(edited.changed))
		for _, file := range edited.changed {
			still[file] = true
		}
		return slices.ContainsFunc(seen.Files, func(file string) bool { return !still[file] })
	}

	return slices.Contains(j.foundUnedited, dir)
}

// gitTracks reports whether git tracks every edited file of a copy.
func (p *Plan) gitTracks(ctx context.Context, edited editedCopy) bool {
	args := []string{"--literal-pathspecs", "ls-files", "--error-unmatch", "--", edited.path}
	for _, file := range edited.changed {
		args = append(args, filepath.Join(edited.path, file))
	}

	git := gitx.Command(ctx, p.Layout.Root, args...)
	git.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0")
	return git.Run() == nil
}
