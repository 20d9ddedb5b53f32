package resolver

import (
	"context"
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
)

// Init writes a manifest with no skills in [Options.Dir], even inside another
// project, and returns its path. agents are IDs or folders; none means the usual ones.
func (p *Project) Init(ctx context.Context, agents []string) (string, error) {
	if !p.opts.Global {
		here := *p
		here.setRoot(p.opts.Dir)
		p = &here
	}

	s, err := p.begin(ctx, access{})
	if err != nil {
		return "", err
	}
	defer s.close()

	if s.manifestFile.Before != "" {
		return "", fault.New(fault.Exists, "%s is there already", s.manifestFile.Path).WithHint("edit it, or add a skill with: shelf add SOURCE")
	}

	ids := s.manifest.Agents
	if len(agents) > 0 {
		ids = make([]string, len(agents))
	}

	for i, written := range agents {
		if ids[i], err = manifest.Agent(written); err != nil {
			return "", fault.Usage("%w", err)
		}
	}

	if _, err := install.NewLayout(p.root, p.opts.Global, ids, p.dirs); err != nil {
		return "", err
	}

	content := "agents = " + tomldoc.List(ids) + "\n\n[skills]\n"
	if p.opts.Registry != "" {
		location, err := p.typedRegistry(p.opts.Registry)
		if err != nil {
			return "", err
		}
		content = "registry = " + tomldoc.Quote(location) + "\n" + content
	}
	return s.manifestFile.Path, fsx.WriteFile(s.manifestFile.Path, []byte(content), 0o644)
}

// InstallOptions are those of [Project.Install].
type InstallOptions struct {
	ChangeOptions
	Frozen bool // require that the lock matches the manifest, and never write it
	Merge  bool // as [UpdateOptions.Merge]

	// KeepRecalled installs recalled versions too. It is for a temporary copy of
	// a project, which is to be inspected and which no agent uses.
	KeepRecalled bool
}

// Install makes the skill folders hold what the lock says, first locking
// whatever in the manifest the lock does not cover. Local edits are kept. A lock
// that git left conflicted is resolved, unless it is frozen.
func (p *Project) Install(ctx context.Context, opts InstallOptions) (*Report, error) {
	may := opts.access()
	may.mergesLock = !opts.Frozen
	s, err := p.begin(ctx, may)
	if err != nil {
		return nil, err
	}
	defer s.close()

	s.layout.ReadStateAhead()
	solved, err := resolveAsLocked(ctx, s, opts.Frozen)
	if err != nil {
		return nil, err
	}

	op := opInstall
	if opts.Frozen {
		op = opInstallFrozen
	}
	return apply(ctx, s, &change{ChangeOptions: opts.ChangeOptions, Result: solved, op: op, markConflicts: opts.Merge, keepRecalled: opts.KeepRecalled})
}

// resolveAsLocked keeps every locked version that still fits. If frozen, all must fit.
func resolveAsLocked(ctx context.Context, s *session, frozen bool) (*graph.Result, error) {
	if err := s.needManifest(); err != nil {
		return nil, err
	}

	solved, err := s.resolve(ctx, graph.Request{Frozen: frozen})
	if err == nil && frozen {
		err = checkLockIsCurrent(s, solved.Lock)
	}
	return solved, err
}

// UpdateOptions are those of [Project.Update].
type UpdateOptions struct {
	ChangeOptions
	Merge bool // where edits conflict with a new version, write conflict markers instead of failing
}

// Update moves the named skills, or all, to the newest versions that the
// manifest allows, merging local edits into them. A skill that moved in its
// source is followed, and one that is gone from it is kept, with a warning.
func (p *Project) Update(ctx context.Context, names []string, opts UpdateOptions) (*Report, error) {
	may := opts.access()
	may.mergesLock = true
	s, err := p.begin(ctx, may)
	if err != nil {
		return nil, err
	}
	defer s.close()

	if err := s.needManifest(); err != nil {
		return nil, err
	}
	if err := s.needLocked(names...); err != nil {
		return nil, err
	}

	named, refresh := setOf(names), setOf(names)
	if len(names) == 0 {
		refresh = setOf(slices.AppendSeq(s.locked.Names(), maps.Keys(s.manifest.Skills)))
		maps.Copy(refresh, setOf(slices.Collect(maps.Keys(s.manifest.Sets))))
	}

	if err := s.resolveSets(ctx, refresh, false); err != nil {
		return nil, err
	}

	named, refresh = s.withMembers(named), s.withMembers(refresh)
	maps.DeleteFunc(refresh, func(name string, _ bool) bool { return s.sets[name].Location != "" })

	c, vanished, err := solveUpdate(ctx, s, refresh)
	if err != nil {
		return nil, err
	}

	c.ChangeOptions, c.named, c.markConflicts = opts.ChangeOptions, named, opts.Merge
	report, err := apply(ctx, s, c)
	if err != nil {
		return nil, err
	}

	report.Unchecked = vanished
	return report, nil
}

// Remove takes skills out of the manifest, and uninstalls what nothing needs any more.
func (p *Project) Remove(ctx context.Context, names []string, opts ChangeOptions) (*Report, error) {
	s, err := p.begin(ctx, opts.access())
	if err != nil {
		return nil, err
	}
	defer s.close()

	if err := s.needLocked(names...); err != nil {
		return nil, err
	}

	wasRoot := maps.Clone(s.manifest.Skills)
	named := s.withMembers(setOf(names))
	notes := s.removeFromManifest(names)

	solved, err := s.resolve(ctx, graph.Request{})
	if err != nil {
		return nil, err
	}

	dependants := dependantsIn(solved.Lock)
	for name := range setOf(names) {
		by := text.Some(dependants[name], 10)
		if _, isRoot := s.manifest.Skills[name]; isRoot || by == "" {
			continue
		}

		if _, was := wasRoot[name]; !was {
			return nil, fault.New(fault.Required, "%s is installed only because %s requires it", name, by).WithHint("remove that instead")
		}
		notes = append(notes, name+" is out of "+manifest.FileName+", but stays installed: "+by+" requires it")
	}

	// A member that stays, through another set or skill, keeps its edits.
	maps.DeleteFunc(named, func(name string, _ bool) bool {
		return !slices.Contains(names, name) && solved.Lock[name].Location != ""
	})

	report, err := apply(ctx, s, &change{ChangeOptions: opts, Result: solved, op: opRemove, named: named})
	if err == nil {
		slices.Sort(notes)
		report.Warnings = append(report.Warnings, notes...)
	}
	return report, err
}
