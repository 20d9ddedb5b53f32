package resolver

import (
	"context"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/skill"
)

// FetchVersion returns a version of a skill without installing it. The version
// is a range, "latest" or a git ref. An empty one means the locked version, and
// gives nil if the lock holds none. A skill that is not locked is looked up in
// the project's registry.
func (p *Project) FetchVersion(ctx context.Context, name, version string) (*skill.Bundle, error) {
	s := &session{Project: p}
	if err := s.read(false); err != nil {
		return nil, err
	}
	defer s.from.Close()

	entry := s.locked[name]
	switch {
	case entry.Hash == "" && version == "":
		return nil, nil //nolint:nilnil // having no locked version is no failure
	case entry.Hash == "":
		return p.fetchPublished(ctx, name+"@"+strings.TrimPrefix(version, "@"))
	case version == "":
		return s.fetch(ctx, name, entry)
	}

	other, err := s.otherVersion(ctx, name, version)
	if err != nil {
		return nil, err
	}
	return s.fetch(ctx, name, other)
}

func (p *Project) fetchPublished(ctx context.Context, spelled string) (*skill.Bundle, error) {
	info, err := p.Info(ctx, spelled, nil)
	if err != nil {
		return nil, err
	}
	if info.bundle == nil {
		return nil, fault.New(fault.NoSkill, "%s is not one skill", spelled)
	}
	return info.bundle, nil
}
