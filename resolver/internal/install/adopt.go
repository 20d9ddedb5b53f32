package install

import (
	"context"
	"fmt"
	"slices"

	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/resolver/internal/install/txn"
	"github.com/shelf-skills/shelf/skill"
)

// An Adoption takes over what was in the agents' folders before shelf.
type Adoption struct {
	Dir    string   // the folder that becomes the installed copy, byte for byte; "" if none does
	Older  bool     // Dir is an earlier version, with no edits
	Spares []string // paths that may be replaced, since their content is kept elsewhere
}

// spare returns the spot at path as a free one, if the adoption gives it up.
func (j *job) spare(path string, listing *edits.Listing) *spot {
	adoption := j.Adopt[j.name]
	if !slices.Contains(adoption.Spares, path) {
		return nil
	}

	if path == adoption.Dir { // it may go only if it is still what was copied
		listing = j.adopted
	}
	return &spot{Listing: listing, path: path, kind: absent}
}

// adoptHome makes the adopted folder the skill's home.
func (j *job) adoptHome(ctx context.Context, home string) (err error) {
	adoption := j.Adopt[j.name]
	if j.adopted, err = edits.List(adoption.Dir); err != nil {
		return err
	}

	files, err := j.adopted.Read()
	if err != nil {
		return err
	}
	if err := j.fetch(ctx); err != nil {
		return err
	}

	recorded := record{Hash: j.want.Hash}
	changed := append(edits.Changed(j.bundle.Files, files), j.adopted.Extras...)
	if len(changed) > 0 {
		j.homeFound = newVariant(files)
		j.homeNext = j.homeFound

		kept := editedCopy{path: home, files: files, extras: j.adopted.Extras, changed: changed}
		if adoption.Older {
			recorded.From, kept.onlyBase = skill.Hash(files), true
		} else {
			recorded.Edited = true
		}

		j.written = append(j.written, kept)
	}

	j.records[j.Layout.Rel(home)] = recorded

	if adoption.Dir == home {
		return nil
	}
	return j.stageAdopted(ctx, adoption.Dir, home)
}

func (j *job) stageAdopted(ctx context.Context, dir, home string) error {
	at, err := j.inspect(ctx, home)
	if err != nil {
		return err
	}
	if at.kind != absent {
		return j.notOwned(at)
	}

	t, err := j.begin()
	if err != nil {
		return err
	}

	slot := t.Slot()
	if err := edits.Copy(dir, slot); err != nil {
		return fmt.Errorf("staging %s: %w", j.name, err)
	}

	staged, err := edits.List(slot)
	if err != nil {
		return err
	}

	j.adds = append(j.adds, txn.Step{Dest: home, Before: at.Fingerprint, Staged: slot, After: staged.Fingerprint})
	return nil
}

// isOlderImport reports whether a copy that differs from its base is just as
// another tool installed it.
func (j *job) isOlderImport(s *spot, recorded record) bool {
	seenBefore := recorded.Fingerprint != "" || recorded.Edited
	if seenBefore || len(s.Extras) > 0 {
		return false
	}

	// That tool's hash may overlook an edit, such as a changed mode. Then it fits both.
	return j.OtherTool.Installed(j.name, s.files) && !j.OtherTool.Installed(j.name, s.original.Files)
}
