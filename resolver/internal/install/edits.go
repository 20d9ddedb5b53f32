package install

import (
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/skill"
)

// merge carries the edits of from over to theirs, which has this hash.
func (j *job) merge(from *spot, hash string, theirs []skill.File) (edits.Merged, error) {
	if from.base == hash { // it only moves
		return edits.Merge(nil, from.files, nil, from.Extras, ""), nil
	}

	refuse := func(err *fault.Error) (edits.Merged, error) {
		if j.Adding {
			return edits.Merged{}, err.WithHint("to resolve them by hand, run this again with --merge\nto take the new version, with a backup, run it with --force")
		}
		if hash == j.old.Hash { // the lock moved first, and an update might go past it
			return edits.Merged{}, err.WithHint("to resolve them by hand: shelf install --merge\nto discard your edits in every skill, with a backup: shelf install --force")
		}
		return edits.Merged{}, err.WithHint("to resolve them by hand: shelf update --merge %[1]s\nto take the new version, with a backup: shelf update --force %[1]s", text.ShellWord(j.name))
	}

	var base []skill.File // with none, every difference is a conflict
	if from.original != nil {
		base = from.original.Files
	} else if !j.Markers {
		return refuse(fault.New(fault.Edited, "%s has local edits to a version that cannot be had any more, so they cannot be merged", j.Layout.Rel(from.path)))
	}

	merged := edits.Merge(base, from.files, theirs, from.Extras, text.Line(strings.TrimSpace(j.name+" "+j.want.Version)))
	conflicts := j.spell(from, merged.Conflicts)
	if len(conflicts) > 0 && !j.Markers {
		return refuse(fault.New(fault.Conflict, "%s: your edits conflict with the new version in %s", j.name, text.Some(conflicts, 10)))
	}

	j.Merged, j.Conflicts = true, append(j.Conflicts, conflicts...)
	j.EditedFiles = append(j.EditedFiles, j.spell(from, append(edits.Changed(theirs, merged.Files), from.Extras...))...)
	j.Edited = j.Edited || len(j.EditedFiles) > 0
	return merged, nil
}

// spell names files from the skill's folder, or from the root if they are in an agent's own copy.
func (j *job) spell(at *spot, files []string) []string {
	if j.isHome(at.path) {
		return files
	}

	spelled := make([]string, len(files))
	for i, file := range files {
		spelled[i] = j.Layout.Rel(at.path) + "/" + file
	}
	return spelled
}
