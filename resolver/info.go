package resolver

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// Info describes a skill, or else lists the Skills of a source that has several.
type Info struct {
	// Name and Description are as the author wrote them, and nil where the author wrote none.
	Name        *string `json:"name"`
	Description *string `json:"description"`

	Version   string          `json:"version"`
	Versions  []string        `json:"versions,omitempty"` // all that its registry offers, newest first
	Yanked    []Yanked        `json:"yanked,omitempty"`
	Folder    string          `json:"folder"` // what it installs as
	Source    string          `json:"source"`
	Installed bool            `json:"installed"`
	Hash      string          `json:"hash,omitempty"`
	Requires  []string        `json:"requires"`
	Tokens    index.Tokens    `json:"tokens"`
	Powers    skill.Powers    `json:"powers"`
	Files     []string        `json:"files,omitempty"`
	LeftOut   []skill.LeftOut `json:"left_out,omitempty"`
	Warnings  []string        `json:"warnings"`
	Skills    []Choice        `json:"skills,omitempty"`
	Set       *SetInfo        `json:"set,omitempty"` // nil for a skill

	Capabilities []skill.Capability `json:"capabilities"`

	// These are what its publisher says, if it is from a registry.
	Provenance  registry.Provenance  `json:"provenance,omitzero"`
	Deprecation registry.Deprecation `json:"deprecation,omitzero"`
	Evaluation  registry.Evaluation  `json:"evaluation,omitzero"`

	bundle *skill.Bundle // nil where Skills are listed
}

// Info describes an installed skill by its name, or any source without
// installing it. skills picks from a source as [Selection.Skills] does.
func (p *Project) Info(ctx context.Context, spelled string, skills []string) (*Info, error) {
	s := &session{Project: p}
	if err := s.read(false); err != nil {
		return nil, err
	}
	defer s.from.Close()

	if info, err := s.installedInfo(ctx, spelled); info != nil || err != nil {
		return info, err
	}

	typed, err := s.parse(spelled)
	if err != nil {
		return nil, err
	}
	if typed.Traits().Registry {
		return s.publishedInfo(ctx, typed, skills)
	}
	return s.treeInfo(ctx, typed, skills)
}

func (s *session) installedInfo(ctx context.Context, name string) (*Info, error) {
	if !skill.SafeName(name) || s.opts.Registry != "" {
		return nil, nil
	}

	if set, ok := s.sets[name]; ok {
		return s.lockedSetInfo(ctx, name, set.Entry)
	}

	open := index.Open
	if s.opts.Global {
		open = index.OpenUser
	}

	skills, err := open(s.root)
	if err != nil {
		return nil, err
	}

	entry, err := skills.Find(name)
	if err != nil {
		return nil, nil //nolint:nilerr // it may be in the registry
	}

	bundle, err := skill.LoadAsIs(entry.Dir)
	if err != nil {
		return nil, err
	}

	info := bundleInfo(bundle, s.layout.Rel(entry.Dir))
	info.Installed, info.Folder = true, filepath.Base(entry.Dir)
	if locked, ok := s.locked[entry.Name]; ok {
		info.Source = locked.Source.String()
		if locked.Hash != "" {
			info.Version = locked.Version
			s.askPublisher(ctx, locked, info)
		}
	}
	return info, nil
}

func (s *session) publishedInfo(ctx context.Context, typed origin.Typed, skills []string) (*Info, error) {
	release, err := s.newestRelease(ctx, typed)
	if err != nil {
		return s.namespaceInfo(ctx, typed, skills, err)
	}

	// Only the files tell what a skill can do, whatever its publisher claims.
	bundle, err := s.from.Fetch(ctx, typed.Source, typed.Ref, release.Pin, release.Folder)
	if err != nil {
		return nil, err
	}

	info := bundleInfo(bundle, typed.Source.String())
	info.Version = release.Version
	info.Provenance, info.Deprecation = release.Claim.Provenance, s.from.Deprecation(typed.Source)
	info.Yanked = yankedAmong(s.from.Yanked(typed.Source))

	info.Versions, err = s.from.Offers(ctx, typed.Source, typed.Track)
	s.addEvaluation(ctx, typed.Source, s.from.Listed(typed.Source), info)
	return info, err
}

func (s *session) treeInfo(ctx context.Context, typed origin.Typed, skills []string) (*Info, error) {
	typed, snapshot, err := s.openTree(ctx, typed, Selection{Skills: skills})
	if err != nil {
		return nil, err
	}

	choices := s.localChoices(typed, snapshot)
	hasRoot := slices.ContainsFunc(choices, func(c choice) bool { return c.root })
	chosen, err := Selection{Skills: skills, All: !hasRoot}.choose(typed.Source.String(), choices)
	if err != nil {
		return nil, err
	}

	if len(chosen) > 1 {
		info := listingInfo(typed)
		for _, c := range chosen {
			info.Skills = append(info.Skills, c.Choice)
		}
		return info, nil
	}

	bundle, err := snapshot.Load(chosen[0].Dir)
	if err != nil {
		return nil, err
	}

	info := bundleInfo(bundle, chosen[0].source.String())
	if snapshot.Version != "" {
		info.Version = snapshot.Version
	}
	return info, nil
}

// listingInfo is the Info of a source with several skills, before they are added.
func listingInfo(typed origin.Typed) *Info {
	return &Info{Source: typed.Source.String(), Requires: []string{}, Warnings: []string{}, Capabilities: []skill.Capability{}}
}

func bundleInfo(bundle *skill.Bundle, source string) *Info {
	info := &Info{
		Version: bundle.Version, Folder: bundle.Folder, Source: source,
		Requires: spellRequirements(bundle.Requires), Powers: bundle.Powers(), Warnings: warnings(bundle.Problems),
		Hash: bundle.Hash(), Tokens: index.Measure(bundle), LeftOut: bundle.LeftOut,
		Capabilities: append([]skill.Capability{}, bundle.Capabilities()...), bundle: bundle,
	}

	if description := hiddenText(bundle.Folder, bundle.Files); description != "" {
		info.Warnings = append(info.Warnings, description)
	}
	if bundle.IsSet() {
		info.describeSet(bundle)
	}
	if bundle.Name != "" {
		info.Name = &bundle.Name
	}
	if bundle.Description != "" {
		info.Description = &bundle.Description
	}

	for _, file := range bundle.Files {
		info.Files = append(info.Files, file.Path)
	}
	return info
}

// namespaceInfo treats an address where no skill was found as a namespace, and lists
// its skills, or describes the one that skills picks.
// If there are none it returns failure, the first error.
func (s *session) namespaceInfo(ctx context.Context, typed origin.Typed, skills []string, failure error) (*Info, error) {
	if !fault.Withheld(failure) || typed.Name != "" || typed.Track != (origin.Track{}) {
		return nil, failure
	}

	entries, err := s.from.Client.Catalog(ctx, s.from.Address(typed.Location))
	noCatalog := fault.Withheld(err) || fault.Is(err, fault.NoCatalog)
	if err != nil && !noCatalog && typed.Host() != "" {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, failure
	}

	info := listingInfo(typed)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
		picks := func(glob string) bool { return doublestar.MatchUnvalidated(glob, entry.Name) }
		if len(skills) == 0 || slices.ContainsFunc(skills, picks) {
			info.Skills = append(info.Skills, Choice{Name: entry.Name, Version: entry.Version, Description: entry.Description, Set: entry.Set})
		}
	}

	if len(info.Skills) == 0 {
		return nil, fault.New(fault.NotFound, "no skill in %s matches %s", typed.Source, text.Some(skills, 10)).
			WithHint("it has %s", text.Some(names, 30))
	}
	if len(skills) > 0 && len(info.Skills) == 1 {
		name := info.Skills[0].Name
		return s.publishedInfo(ctx, origin.Typed{Source: origin.InRegistry(typed.Location, name), Name: name}, nil)
	}
	return info, nil
}
