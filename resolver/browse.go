package resolver

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/ocilayout"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// Contents is what a source offers: its Skills, or else the Registry that it is.
type Contents struct {
	Source   string // spelled so that Add and Info take it
	Registry string // as [registry.Client.Catalog] takes it
	Skills   []skill.Found
}

// Browse reads the skills of a repository, folder, archive or site, and installs
// nothing. It leaves out duplicates, unreadable skills and those not meant for consumers.
func (p *Project) Browse(ctx context.Context, spelled string) (*Contents, error) {
	s := &session{Project: p}
	if err := s.read(false); err != nil {
		return nil, err
	}
	defer s.from.Close()

	// One word is a skill's name elsewhere. Here it can only be a folder or a host.
	if !strings.ContainsAny(spelled, `/\`) && !origin.IsPath(spelled) {
		if fsx.Exists(filepath.Join(s.opts.Dir, spelled)) {
			spelled = "./" + spelled
		} else if location, err := origin.Registry(spelled); err == nil {
			return &Contents{Registry: s.from.Address(location)}, nil
		}
	}

	typed, err := s.parse(spelled)
	if err != nil {
		return nil, err
	}
	if typed.Name != "" {
		return nil, fault.Usage("%s is no repository, folder or registry", spelled).
			WithHint("name one such as acme/skills, ./skills or ghcr.io/acme/skills")
	}
	if typed.Traits().Registry {
		return &Contents{Registry: s.from.Address(typed.Location)}, nil
	}
	if dir := s.from.Folder(typed.Source); dir != "" {
		if published, _ := ocilayout.Names(dir); len(published) > 0 { // opening the tree reports a bad folder
			return &Contents{Registry: dir}, nil
		}
	}

	skills, err := s.offeredSkills(ctx, typed)
	if err != nil {
		return nil, err
	}
	return &Contents{Source: spelled, Skills: skills}, nil
}

func (s *session) offeredSkills(ctx context.Context, typed origin.Typed) ([]skill.Found, error) {
	typed, snapshot, err := s.openTree(ctx, typed, Selection{})
	if err != nil {
		return nil, err
	}

	offered := map[string]bool{}
	for _, c := range s.localChoices(typed, snapshot) {
		if c.skip == "" && c.withheld == "" && c.err == nil {
			offered[c.Dir] = true
		}
	}

	var skills []skill.Found
	for _, found := range snapshot.Skills() {
		if offered[found.Dir] {
			skills = append(skills, withBody(snapshot, found))
		}
	}
	return skills, nil
}

// withBody reads the rest of a skill's document. Where that is not at hand, as
// on a site, the skill keeps its name and description alone.
func withBody(snapshot *source.Snapshot, found skill.Found) skill.Found {
	data, ok, err := snapshot.ReadFile(path.Join(found.Dir, skill.FileName))
	if err != nil || !ok {
		return found
	}

	whole, err := skill.Parse(data, found.Folder)
	if err != nil {
		return found
	}

	head := *found.Skill
	head.Body = whole.Body
	found.Skill = &head
	return found
}
