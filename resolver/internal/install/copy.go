package install

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/resolver/internal/install/txn"
	"github.com/shelf-skills/shelf/skill"
)

// placeCopy makes at a copy of the wanted version, with the edits of from. An
// agent's copy also gets the edits of the skill's home.
func (j *job) placeCopy(ctx context.Context, from, at *spot) error {
	if at.kind == foreign {
		return j.notOwned(at)
	}

	hash, err := j.wantedHash(ctx)
	if err != nil {
		return err
	}

	keepEdits := from.edited && !j.forced
	next := record{Hash: hash, Edited: keepEdits}
	if !j.isHome(at.path) && j.homeNext != nil && j.homeNext.hash != hash {
		hash, next.From = j.homeNext.hash, j.homeNext.hash
	}

	if keepEdits {
		j.EditedCopies = append(j.EditedCopies, EditedCopy{from.path, from.base})
		if j.isHome(at.path) {
			j.homeNext = newVariant(from.files)
		}
	}

	merges := from.base != hash && j.Mode != Look // the merge reports the edits then
	if keepEdits && !merges {
		j.Edited, j.EditedFiles = true, append(j.EditedFiles, j.spell(from, from.changed)...)
	}

	if keepEdits && from.original == nil { // with no base to compare, they may yet prove to be damage
		next.Written = j.state.Paths[j.Layout.Rel(from.path)].Written
	}

	upToDate := at.kind == copied && at.base == hash && len(at.damaged) == 0
	discardsEdits := at.edited && !keepEdits
	if upToDate && !discardsEdits {
		j.record(at.path, next, at.Listing)
		return nil
	}

	if j.Mode == Look {
		j.differs(at, j.whatDiffers(at, next))
		return nil
	}
	return j.writeCopy(ctx, from, at, hash, next)
}

// whatDiffers says what is wrong with a copy that has to be written.
func (j *job) whatDiffers(at *spot, next record) string {
	switch {
	case len(at.damaged) > 0:
		return "has files that are empty or cut short"
	case next.From != "":
		return "lacks the edits in " + j.Layout.Rel(j.Layout.Home(j.name, false))
	}
	return "is not at the locked version"
}

// record notes a copy in the next state. Only one that is exactly a version gets a fingerprint.
func (j *job) record(path string, next record, listing *edits.Listing) {
	if next.isVersion() {
		next.Fingerprint, next.Written = listing.Fingerprint, listing.Newest
	}
	j.records[j.Layout.Rel(path)] = next
}

func (r record) isVersion() bool { return !r.Edited && r.From == "" }

// writeCopy stages the content that has this hash, with the edits of from if next has them.
func (j *job) writeCopy(ctx context.Context, from, at *spot, hash string, next record) error {
	theirs, err := j.wantedFiles(ctx, next)
	if err != nil {
		return err
	}

	content := edits.Merged{Files: theirs}
	if next.Edited {
		content, err = j.merge(from, hash, theirs)
	}

	onlyEditsMove := next.From != "" && j.old.Hash == j.want.Hash
	if err != nil && onlyEditsMove { // both sides are the user's, so that is no reason to stop
		j.keepApart(at)
		return nil
	}

	if err != nil {
		return err
	}
	if next.Edited && j.isHome(at.path) {
		j.homeNext = newVariant(content.Files)
	}

	j.differs(at, j.whatDiffers(at, next))
	j.Repaired = append(j.Repaired, j.spell(from, from.damaged)...)
	if from.edited || from.unproven || len(from.damaged) > 0 {
		j.toBackUp = append(j.toBackUp, from.path)
	}

	j.Wrote = true
	if j.Mode == DryRun {
		return nil
	}

	step, staged, err := j.stage(at, content, from.path, next)
	if err != nil {
		return fmt.Errorf("staging %s: %w", j.name, err)
	}

	j.adds = append(j.adds, step)
	j.record(at.path, next, staged)

	if next.From != "" {
		j.written = append(j.written, editedCopy{path: at.path, files: theirs, onlyBase: true})
	}
	if next.Edited {
		j.noteWritten(at.path, theirs, content)
	}
	return nil
}

func (j *job) wantedFiles(ctx context.Context, next record) ([]skill.File, error) {
	if next.From != "" {
		return j.homeNext.files, nil
	}
	if err := j.fetch(ctx); err != nil {
		return nil, err
	}
	return j.bundle.Files, nil
}

func (j *job) noteWritten(path string, base []skill.File, content edits.Merged) {
	extras := slices.Sorted(maps.Values(content.Extras))
	changed := append(edits.Changed(base, content.Files), extras...)
	if len(changed) > 0 {
		j.written = append(j.written, editedCopy{path: path, files: content.Files, extras: extras, changed: changed})
	}
}

// stage writes content to a slot. editsFrom is the folder whose edits it may hold.
func (j *job) stage(at *spot, content edits.Merged, editsFrom string, next record) (txn.Step, *edits.Listing, error) {
	t, err := j.begin()
	if err != nil {
		return txn.Step{}, nil, err
	}

	step := txn.Step{Dest: at.path, Before: at.Fingerprint, Staged: t.Slot()}
	switch {
	case next.isVersion():
		err = (&skill.Bundle{Files: content.Files}).Extract(step.Staged)
	case next.From != "":
		err = edits.Save(step.Staged, content.Files, j.Layout.Home(j.name, false))
	default:
		err = edits.Save(step.Staged, content.Files, editsFrom)
	}

	if err != nil {
		return step, nil, err
	}

	for extra, to := range content.Extras {
		if err := edits.Copy(filepath.Join(editsFrom, extra), filepath.Join(step.Staged, to)); err != nil {
			return step, nil, fmt.Errorf("keeping your %s: %w", extra, err)
		}
	}

	var staged *edits.Listing
	if next.isVersion() {
		staged, err = edits.ListNew(step.Staged, content.Files)
	} else {
		staged, err = edits.List(step.Staged)
	}

	if err != nil {
		return step, nil, err
	}

	step.After = staged.Fingerprint
	return step, staged, nil
}
