package install

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/skill"
)

// A variant is content that no source has: a skill with its edits, which agents
// that cannot follow links get a copy of, or an older one that was imported. A
// copy that started as one finds its base among the backups.
type variant struct {
	hash  string
	files []skill.File
}

// newVariant leaves out private files, since git may ignore them in the home alone.
func newVariant(files []skill.File) *variant {
	files = slices.DeleteFunc(slices.Clone(files), func(file skill.File) bool { return fsx.InPrivatePath(file.Path) })
	return &variant{skill.Hash(files), files}
}

func (j *job) isHome(path string) bool {
	dir := filepath.Dir(path)
	return dir == j.Layout.Listed || dir == j.Layout.Shelved
}

// inspectVariant recognizes a copy that started as a variant, and reports whether s is one.
func (j *job) inspectVariant(ctx context.Context, s *spot, recorded record) bool {
	plain := len(s.Extras) == 0
	followsHome := plain && j.homeFound != nil && !j.isHome(s.path) && len(edits.Changed(j.homeFound.files, s.files)) == 0
	if followsHome {
		s.kind, s.base = copied, j.homeFound.hash
		return true
	}

	if recorded.From == "" {
		return false
	}

	pulled := recorded.Hash != j.old.Hash && j.committed(ctx, s.path)
	if pulled {
		return false
	}

	base := j.readBackup(j.name, recorded.From)
	if base == nil {
		return false
	}

	s.kind, s.base, s.original = copied, recorded.From, &skill.Bundle{Files: base}
	s.compare()
	s.unproven = !s.edited && j.isHome(s.path)
	return true
}

// keepApart leaves an agent's copy as it is, since its own edits conflict with those of the skill's home.
func (j *job) keepApart(at *spot) {
	path := j.Layout.Rel(at.path)
	kept := record{Hash: at.base, Edited: true}
	recorded := j.state.Paths[path]
	if at.base == recorded.From {
		kept.Hash, kept.From = recorded.Hash, recorded.From
	}

	j.records[path] = kept
	j.Edited, j.EditedFiles = true, append(j.EditedFiles, j.spell(at, at.changed)...)
	j.Apart = append(j.Apart, path)
}
