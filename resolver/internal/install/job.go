package install

import (
	"bytes"
	"context"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/resolver/internal/install/txn"
	"github.com/shelf-skills/shelf/skill"
)

// A job plans and stages everything for one name.
type job struct {
	*Plan
	Outcome
	name      string
	want, old Skill // zero where there is none
	forced    bool  // its edits are discarded, after a backup
	bundle    *skill.Bundle
	room      *bytes.Buffer // may hold the bundle's files, and goes on to another job

	adds, drops []txn.Step
	records     map[string]record
	toBackUp    []string
	reread      bool // a record was too young or too old to rely on

	homeFound, homeNext *variant // the home's content before and after, if it is no version
	adopted             *edits.Listing

	foundEdits    []editedCopy
	foundUnedited []string
	written       []editedCopy // copies that have edits once the plan is committed
}

func (p *Plan) newJob(name string) *job {
	return &job{
		Plan:    p,
		name:    name,
		want:    p.Want[name],
		old:     p.Old[name],
		forced:  p.ForceAll || p.Force[name],
		records: map[string]record{},
	}
}

// run places or removes the skill's home, and then each agent's link or copy.
func (j *job) run(ctx context.Context, room *bytes.Buffer) error {
	j.room = room
	defer j.dropContent()

	home, away := j.Layout.Home(j.name, j.want.Shelved), j.Layout.Home(j.name, !j.want.Shelved)
	spare, err := j.inspect(ctx, away)
	if err != nil {
		return err
	}

	_, wanted := j.Want[j.name]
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
		listed := wanted && !j.want.Shelved
		switch {
		case listed && j.Layout.mirrors(mirror.Dir):
			err = j.placeMirror(ctx, path, home, mirror.Copy)
		case listed && mirror.elsewhere != nil:
			err = j.refreshCopy(ctx, path)
		case !homeStays: // a folder that stays keeps its links
			err = j.dropPath(ctx, path)
		}

		if err != nil {
			return err
		}
	}

	return nil
}

// dropContent lets go of all files but those that are still to be backed up.
func (j *job) dropContent() {
	if len(j.written) > 0 {
		*j.room = bytes.Buffer{} // they may lie in it, so the next job gets new memory
	}
	j.bundle, j.room, j.homeFound, j.homeNext = nil, nil, nil, nil
}

func (j *job) placeHome(ctx context.Context, home string, spare *spot) error {
	sourceParent := filepath.Dir(j.want.Linked)
	sourceIsListed := j.want.Linked != "" && (sourceParent == j.Layout.Listed || j.Layout.mirrors(sourceParent))
	if j.want.Shelved && sourceIsListed {
		return fault.New(fault.NotOwned, "%s cannot be shelved: its source, %s, is where agents list it", j.name, j.Layout.Rel(j.want.Linked)).
			WithHint("run shelf remove %s, which leaves the folder; move that to skills/, and add it from there", text.ShellWord(j.name))
	}
	if home == j.want.Linked {
		return nil
	}
	if j.Adopt[j.name].Dir != "" {
		return j.adoptHome(ctx, home)
	}

	at, err := j.inspect(ctx, home)
	if err != nil {
		return err
	}

	j.Missing = at.kind == absent && spare.kind != copied
	if j.want.Linked != "" && j.canLink(at) {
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

// refreshCopy keeps up a copy in another environment's folder. A link there needs nothing.
func (j *job) refreshCopy(ctx context.Context, path string) error {
	at, err := j.inspect(ctx, path)
	if err != nil || at.kind != copied {
		return err
	}
	return j.placeCopy(ctx, at, at)
}

func (j *job) canLink(at *spot) bool { return (at.kind == link && at.Link != "") || j.linksWork() }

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
	case at.edited && !j.forced:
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
	if j.want.Shelved && j.Asked[j.name] && !j.forced {
		return j.editedError(from, "git ignores shelved skills")
	}

	err := j.placeCopy(ctx, from, to)
	from.edited = false // it is backed up, and can go
	return err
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
		case j.Asked[j.name] && !j.forced:
			return j.editedError(at, "removing it would lose them")
		case !ignored && !j.forced:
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
	return fault.New(fault.NotOwned, "%s is in the way of %s, and shelf did not put it there", j.Layout.Rel(at.path), j.name).
		WithHint("move it away, or add %s itself under another name with --as NAME, also where another skill requires it", j.name)
}

func (j *job) editedError(at *spot, why string) error {
	what := j.Layout.Rel(at.path)
	if len(at.changed) > 0 {
		what = text.Some(j.spell(at, at.changed), 10)
	}

	return fault.New(fault.Edited, "skill %s: %s has local edits, and %s", j.name, what, why).
		WithHint("see them with: shelf diff %s\n--force goes ahead, and keeps a backup", j.name)
}
