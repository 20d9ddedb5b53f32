package place

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/internal/text"
	"github.com/shelf-skills/shelf/resolver/internal/folder"
	"github.com/shelf-skills/shelf/resolver/internal/merge"
	"github.com/shelf-skills/shelf/resolver/internal/txn"
	"github.com/shelf-skills/shelf/skill"
)

// A job plans and stages everything for one name.
type job struct {
	*Plan
	Outcome
	name      string
	want, old Skill // Fetch is nil where there is none
	bundle    *skill.Bundle

	adds, drops []txn.Step
	records     map[string]record
	toBackUp    []string
	reread      bool // a record was too young or too old to rely on
}

func (j *job) run(ctx context.Context) error {
	defer func() { j.bundle = nil }()
	home, away := j.Layout.Home(j.name, j.want.Shelved), j.Layout.Home(j.name, !j.want.Shelved)
	spare, err := j.inspect(ctx, away)
	if err != nil {
		return err
	}
	wanted := j.want.Fetch != nil
	if wanted {
		if err := j.placeHome(ctx, home, spare); err != nil {
			return err
		}
	} else if err := j.dropPath(ctx, home); err != nil {
		return err
	}
	if err := j.drop(spare); err != nil {
		return err
	}
	homeStays := j.LeftBehind != ""
	for _, mirror := range j.mirrors {
		path := filepath.Join(mirror.Dir, j.name)
		if wanted && !j.want.Shelved && j.Layout.mirrors(mirror.Dir) {
			err = j.placeMirror(ctx, path, home, mirror.Copy)
		} else if !homeStays { // a folder that stays keeps its links
			err = j.dropPath(ctx, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *job) placeHome(ctx context.Context, home string, spare *spot) error {
	if j.want.Shelved && j.want.Linked != "" && (filepath.Dir(j.want.Linked) == j.Layout.Listed || j.Layout.mirrors(filepath.Dir(j.want.Linked))) {
		return fault.New("not_owned", "%s cannot be shelved: its source, %s, is where agents list it", j.name, j.Layout.Rel(j.want.Linked)).
			WithHint("run shelf remove %s, which leaves the folder; move that to skills/, and add it from there", text.ShellWord(j.name))
	}
	if home == j.want.Linked {
		return nil
	}
	at, err := j.inspect(ctx, home)
	if err != nil {
		return err
	}
	if j.Missing = at.kind == absent && spare.kind != copied; j.want.Linked != "" && j.canLink(at) {
		return j.placeLink(at, j.want.Linked, true)
	}
	if at.kind == absent && spare.kind == copied && spare.edited {
		return j.move(ctx, spare, at)
	}
	return j.placeCopy(ctx, at, at)
}

func (j *job) placeMirror(ctx context.Context, path, home string, mustCopy bool) error {
	if path == j.want.Linked {
		return nil
	}
	if mustCopy { // the hash is what recognizes a copy that came with a clone
		if _, err := j.wantedHash(ctx); err != nil {
			return err
		}
	}
	at, err := j.inspect(ctx, path)
	if err != nil {
		return err
	}
	if !mustCopy && j.canLink(at) {
		return j.placeLink(at, home, false)
	}
	return j.placeCopy(ctx, at, at)
}

func (j *job) canLink(at *spot) bool { return at.kind == link && at.Link != "" || j.linksWork() }

func (j *job) placeLink(at *spot, to string, remember bool) error {
	target, err := filepath.Rel(filepath.Dir(at.path), to)
	if err != nil {
		target = to // on another drive
	}
	if remember {
		j.records[j.Layout.Rel(at.path)] = record{Link: target}
	}
	switch {
	case at.Link == target:
		return nil
	case at.kind == foreign:
		return j.notOwned(at)
	case at.edited && !j.Force(j.name):
		j.Edited, j.EditedFiles = true, append(j.EditedFiles, j.spell(at, at.changed)...)
		j.EditedCopies = append(j.EditedCopies, EditedCopy{at.path, at.base})
		return j.editedError(at, "it is to become a link")
	case at.edited || at.unproven:
		j.toBackUp = append(j.toBackUp, at.path)
	}
	j.differs(at, "is not the link that it should be")
	j.adds = append(j.adds, txn.Step{Dest: at.path, Before: at.Fingerprint, Link: target})
	return nil
}

// move takes an edited copy from one home to the other.
func (j *job) move(ctx context.Context, from, to *spot) error {
	if j.want.Shelved && j.Asked[j.name] && !j.Force(j.name) {
		return j.editedError(from, "git ignores shelved skills")
	}
	err := j.placeCopy(ctx, from, to)
	from.edited = false // it is backed up, and can go
	return err
}

// placeCopy makes at a copy of the wanted version, with the edits of from.
func (j *job) placeCopy(ctx context.Context, from, at *spot) error {
	if at.kind == foreign {
		return j.notOwned(at)
	}
	hash, err := j.wantedHash(ctx)
	if err != nil {
		return err
	}
	keepEdits := from.edited && !j.Force(j.name)
	if keepEdits {
		j.EditedCopies = append(j.EditedCopies, EditedCopy{from.path, from.base})
	}
	if keepEdits && (from.base == hash || j.Mode == Look) {
		j.Edited, j.EditedFiles = true, append(j.EditedFiles, j.spell(from, from.changed)...)
	}
	if at.kind == copied && at.base == hash && (keepEdits || !at.edited) {
		unchanged := record{Hash: hash}
		if !at.edited {
			unchanged.Fingerprint = at.Fingerprint
		}
		j.records[j.Layout.Rel(at.path)] = unchanged
		return nil
	}
	if j.differs(at, "is not at the locked version"); j.Mode == Look {
		return nil
	}
	if err := j.fetch(ctx); err != nil {
		return err
	}
	content := merge.Result{Files: j.bundle.Files}
	if from.edited || from.unproven {
		j.toBackUp = append(j.toBackUp, from.path)
	}
	if keepEdits {
		if content, err = j.merge(from, hash); err != nil {
			return err
		}
	}
	if j.Wrote = true; j.Mode == Rehearse {
		return nil
	}
	step, err := j.stage(at, content, from.path)
	if err != nil {
		return fmt.Errorf("staging %s: %w", j.name, err)
	}
	written := record{Hash: hash}
	if !keepEdits {
		written.Fingerprint = step.After
	}
	j.adds, j.records[j.Layout.Rel(at.path)] = append(j.adds, step), written
	return nil
}

func (j *job) wantedHash(ctx context.Context) (string, error) {
	if j.want.Hash == "" { // a linked skill, where it has to be copied
		if err := j.fetch(ctx); err != nil {
			return "", err
		}
		j.want.Hash = j.bundle.Hash()
	}
	return j.want.Hash, nil
}

func (j *job) fetch(ctx context.Context) (err error) {
	if j.bundle != nil {
		return nil
	}
	if j.bundle, err = j.want.Fetch(ctx); err != nil {
		return fmt.Errorf("%s: %w", j.name, err)
	}
	if j.want.Linked != "" && j.Mode == Apply { // to tell edits of the copy from its source's
		return j.Cache.Put(j.bundle.Hash(), j.bundle)
	}
	return nil
}

func (j *job) stage(at *spot, content merge.Result, extrasFrom string) (txn.Step, error) {
	t, err := j.begin()
	if err != nil {
		return txn.Step{}, err
	}
	step := txn.Step{Dest: at.path, Before: at.Fingerprint, Staged: t.Slot()}
	if err := (&skill.Bundle{Files: content.Files}).Extract(step.Staged); err != nil {
		return step, err
	}
	for extra, to := range content.Extras {
		if err := folder.Copy(filepath.Join(extrasFrom, extra), filepath.Join(step.Staged, to)); err != nil {
			return step, fmt.Errorf("keeping your %s: %w", extra, err)
		}
	}
	staged, err := folder.List(step.Staged)
	if err == nil {
		step.After = staged.Fingerprint
	}
	return step, err
}

func (j *job) dropPath(ctx context.Context, path string) error {
	at, err := j.inspect(ctx, path)
	if err != nil {
		return err
	}
	return j.drop(at)
}

// drop removes what shelf put at a spot that should now be free.
func (j *job) drop(at *spot) error {
	if at.kind != link && at.kind != copied {
		return nil
	}
	if at.edited {
		switch ignored := fsx.Within(j.Layout.Local, at.path); {
		case j.Asked[j.name] && !j.Force(j.name):
			return j.editedError(at, "removing it would lose them")
		case !ignored && !j.Force(j.name):
			j.LeftBehind = j.Layout.Rel(at.path)
			return nil
		}
	}
	if at.edited || at.unproven {
		j.toBackUp = append(j.toBackUp, at.path)
	}
	j.Drift = append(j.Drift, j.Layout.Rel(at.path)+" should not be there")
	j.drops = append(j.drops, txn.Step{Dest: at.path, Before: at.Fingerprint})
	return nil
}

func (j *job) differs(at *spot, how string) {
	if at.kind == absent {
		how = "is missing"
		j.Absent++
	}
	j.Drift = append(j.Drift, j.Layout.Rel(at.path)+" "+how)
}

func (j *job) notOwned(at *spot) error {
	return fault.New("not_owned", "%s is in the way of %s, and shelf did not put it there", j.Layout.Rel(at.path), j.name).
		WithHint("move it away, or add %s itself under another name with --as NAME, also where another skill requires it", j.name)
}

func (j *job) editedError(at *spot, why string) error {
	what := j.Layout.Rel(at.path)
	if len(at.changed) > 0 {
		what = text.Some(j.spell(at, at.changed), 10)
	}
	return fault.New("edited", "skill %s: %s has local edits, and %s", j.name, what, why).
		WithHint("see them with: shelf diff %s\n--force goes ahead, and keeps a backup", j.name)
}
