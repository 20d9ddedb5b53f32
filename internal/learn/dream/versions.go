package dream

import (
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

// Versions returns the skill that p edits, as it is and as it would be. Both
// are nil if p is no edit to a skill.
func (p *Proposal) Versions(root string) (present, proposed *skill.Bundle, err error) {
	path := targetPath(root, p.Target)
	if p.Kind != KindSkillEdit || p.Delete {
		return nil, nil, nil
	}
	if _, err := p.readBase(path); err != nil {
		return nil, nil, err
	}

	if present, err = skill.Load(fsx.RealPath(filepath.Dir(path))); err != nil {
		return nil, nil, err
	}

	files := slices.Clone(present.Files)
	for i, file := range files {
		if file.Path == present.Document {
			files[i].Data = p.Content
		}
	}

	proposed, err = skill.NewBundle(files, present.Folder)
	return present, proposed, err
}

// readBase reads the target at path, which must be as it was when p was made.
func (p *Proposal) readBase(path string) ([]byte, error) {
	base, hash, err := readTarget(path)
	if err != nil {
		return nil, err
	}
	if hash != p.BaseHash {
		return nil, fault.New(fault.StaleBase, "%s has changed since proposal %s was made", p.Target, p.ID).
			WithHint("run shelf dream again for a proposal against the current text")
	}
	return base, nil
}

// Present reads the target as it is now. If hash is not BaseHash, p is stale.
func (p *Proposal) Present(root string) (data []byte, hash string, err error) {
	return readTarget(targetPath(root, p.Target))
}
