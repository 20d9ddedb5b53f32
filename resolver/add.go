package resolver

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/adopt"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// AddOptions are those of [Project.Add].
type AddOptions struct {
	ChangeOptions
	Selection
	As      string // the folder for the one skill, in place of its name
	Shelved bool   // keep them out of every agent's listing
	Memory  bool   // take their memory/ folders as read-only memories
	Merge   bool   // as [UpdateOptions.Merge]

	// A skill that is added again keeps its settings, unless these turn them off.
	Listed   bool // the opposite of Shelved
	NoMemory bool // the opposite of Memory

	// Offer, if set, is asked whether to add the skills that one refers to by a
	// path such as ../sibling/SKILL.md. Those that are not added are named in a warning.
	Offer func(name string, siblings []string) bool
}

// Add puts skills in the manifest, creating it if need be, and installs them
// with what they require. If some of a marketplace's plugins cannot be fetched, it
// adds the rest, and returns both the report and an error.
func (p *Project) Add(ctx context.Context, sources []string, opts AddOptions) (*Report, error) {
	shelvedAndListed := opts.Shelved && opts.Listed
	memoryAndNone := opts.Memory && opts.NoMemory
	if shelvedAndListed || memoryAndNone {
		return nil, fault.Usage("a setting cannot be both on and off")
	}

	if opts.As != "" {
		if err := manifest.CheckName(opts.As); err != nil {
			return nil, fault.Usage("--as: %w", err)
		}
	}

	s, err := p.begin(ctx, opts.access())
	if err != nil {
		return nil, err
	}
	defer s.close()

	if _, err := s.restrict(); err != nil {
		return nil, err
	}

	found, err := s.findAll(ctx, sources, opts.Selection)
	if err != nil {
		return nil, err
	}
	if opts.As != "" && len(found.picks) != 1 {
		return nil, fault.Usage("--as names one skill, and these are %d", len(found.picks))
	}

	if opts.Offer != nil && opts.As == "" {
		found.picks = s.offerSiblings(ctx, found.picks, opts.Offer)
	}

	c, err := solveAdd(ctx, s, found, opts)
	if err != nil {
		return nil, err
	}

	s.from.ForgetFolders()
	report, err := apply(ctx, s, c)
	if err != nil {
		return nil, err
	}

	report.Warnings = append(found.notes, report.Warnings...)
	return report, found.failure()
}

// solveAdd puts the skills that were found in the manifest, in memory, and solves it.
func solveAdd(ctx context.Context, s *session, found *finding, opts AddOptions) (*change, error) {
	if err := recordRegistry(s, found); err != nil {
		return nil, err
	}

	inPlace := map[string]bool{}
	for name, entry := range s.manifest.Skills {
		inPlace[name] = s.inPlace(entry.Source) != ""
	}

	skills, ofSets, err := s.addSets(ctx, found.picks, opts)
	if err != nil {
		return nil, err
	}

	named, err := addToManifest(s, skills, opts)
	if err != nil {
		return nil, err
	}

	if err := s.resolveSets(ctx, ofSets, false); err != nil {
		return nil, err
	}

	s.pinSets(ofSets)
	maps.Copy(named, s.withMembers(ofSets))

	solved, err := s.resolve(ctx, graph.Request{Refresh: named})
	if err != nil {
		return nil, err
	}

	for name := range named {
		entry, isRoot := s.manifest.Skills[name]
		version := solved.Lock[name].Version
		isOwn := isRoot && !entry.FromSet
		if isOwn && entry.Traits().Registry && entry.Track == (origin.Track{}) && origin.Matcher("^"+version)(version) {
			entry.Range = "^" + version
			s.manifest.Skills[name] = entry
		}
	}

	c := &change{ChangeOptions: opts.ChangeOptions, Result: solved, op: opAdd, named: named, markConflicts: opts.Merge}
	if opts.Shelved {
		c.op = opAddShelved
	}

	for _, name := range slices.Sorted(maps.Keys(named)) {
		if s.manifest.AsRead().Skills[name].Memory && opts.NoMemory {
			c.notes = append(c.notes, "the memories of "+name+" are no longer taken")
		}
		if inPlace[name] && solved.Lock[name].Hash != "" {
			if err := takeOver(ctx, s, c, name); err != nil {
				return nil, err
			}
		}
	}

	return c, nil
}

// takeOver turns a folder that was imported in place into an installed copy of
// its new source. Unless forced, the two must have the same files.
func takeOver(ctx context.Context, s *session, c *change, name string) error {
	entry, home := c.Lock[name], s.layout.Home(name, false)
	bundle, err := s.fetch(ctx, name, entry)
	if err != nil {
		return err
	}

	files, _, err := adopt.Read(home)
	if err != nil {
		return err
	}

	differs := edits.Changed(bundle.Files, files)
	if len(differs) > 0 && !c.Force {
		return fault.New(fault.NameTaken, "%s differs from %s in %s", s.layout.Rel(home), entry.Source, text.Some(differs, 10)).
			WithHint("--force replaces the folder, and keeps a backup\n--as NAME keeps both")
	}

	// With a hash, the folder counts as a copy that shelf made.
	if old, ok := s.locked[name]; ok {
		old.Hash, old.Version = entry.Hash, "in place"
		s.locked[name] = old
	}
	return nil
}

// recordRegistry names the registry of bare names in the manifest, unless that
// would move those that are there already.
func recordRegistry(s *session, found *finding) error {
	if found.registry == origin.Personal && !s.opts.Global {
		found.notes = append(found.notes, "this is from your personal registry, which teammates cannot reach; publish to a shared one with --registry")
	}
	if found.registry == "" || s.declaredRegistry() != "" {
		return nil
	}

	for name, set := range s.manifest.Sets {
		asked, err := s.askedOfSet(name)
		if set.Location == "" && asked.Namespace() != found.registry {
			return err
		}
	}

	roots, err := s.roots()
	for name, entry := range s.manifest.Skills {
		if entry.Location == "" && roots[name].Namespace() != found.registry {
			return err
		}
	}

	s.manifest.Registry = found.registry
	return err
}

// addToManifest writes picks into the manifest, and returns their folders.
func addToManifest(s *session, picks []pick, opts AddOptions) (map[string]bool, error) {
	roots, err := s.roots()
	if err != nil {
		return nil, err
	}

	enteredAs := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(roots)) {
		enteredAs[s.from.ID(roots[name].Source)] = name
	}

	named := map[string]bool{}
	for _, picked := range picks {
		id := s.from.ID(picked.Source)
		before := enteredAs[id]
		name := cmp.Or(opts.As, before, picked.name)
		if err := manifest.CheckName(name); err != nil {
			return nil, fault.New(fault.BadName, "%s: %w", picked.Source, err).WithHint("add it under another name, with --as NAME")
		}

		other, taken := roots[name]
		taken = taken && !other.FromSet // the project's own entry replaces a member
		dir := s.inPlace(other.Source)
		if taken && name != before && dir != "" {
			taken = named[name] || dir != s.layout.Home(name, false) || s.from.Linked(picked.Source) != ""
			if taken {
				return nil, fault.New(fault.NameTaken, "%s and %s both want the folder %s", other.Source, picked.Source, name).
					WithHint("add the second with --as NAME, or first run shelf remove %s and move %s away", text.ShellWord(name), s.layout.Rel(dir))
			}
		}

		if taken && name != before {
			return nil, fault.New(fault.NameTaken, "%s and %s both want the folder %s", other.Source, picked.Source, name).
				WithHint("add the second with --as NAME, or first run: shelf remove %s", text.ShellWord(name))
		}

		entry := roots[before]
		if other.FromSet {
			entry.Shelved = other.Shelved
		}

		entry.Source, entry.FromSet = picked.Source, false
		if picked.Track != (origin.Track{}) {
			entry.Track = picked.Track
		}

		entry.Shelved = opts.Shelved || (entry.Shelved && !opts.Listed)
		entry.Memory = opts.Memory || (entry.Memory && !opts.NoMemory)
		delete(roots, before)
		delete(s.manifest.Skills, before)
		roots[name] = entry
		enteredAs[id] = name
		named[name] = true

		if declared := s.declaredRegistry(); declared != "" && entry.Source == origin.InRegistry(declared, name) {
			entry.Location = ""
		}

		s.manifest.Skills[name] = entry
	}

	return named, nil
}
