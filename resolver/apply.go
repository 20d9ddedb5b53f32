package resolver

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// ChangeOptions are those of every operation that changes a project.
type ChangeOptions struct {
	DryRun  bool // report what would happen, and write only to the cache
	Force   bool // discard local edits of the skills concerned, after backing them up
	Offline bool // use only the cache and the disk

	// AllowHiddenText locks a version with text that a reviewer cannot see, and warns of it.
	AllowHiddenText bool
}

func (o ChangeOptions) access() access { return access{readOnly: o.DryRun, offline: o.Offline} }

// A change is a solved operation, ready to be made.
type change struct {
	ChangeOptions
	*graph.Result
	named    map[string]bool // whom Force concerns; nil for all
	asked    bool            // the named are to be removed or shelved
	adding   bool
	markers  bool
	frozen   bool
	budgeted bool            // the budget may refuse it
	only     map[string]bool // if set, all others are left as they are
	checking bool            // nothing is written, not even a backup
	adopted  map[string]install.Adoption

	notes       []string
	tokens      map[string]index.Tokens
	indexTokens *int

	fetched      sync.Map           // folder to *arrival
	contentNotes sync.Map           // folder to []string
	hiddenText   sync.Map           // folder to what its download hides, or ""
	yanks        *source.YankLookup // nil unless the change is being applied
}

// An arrival is what is kept of a downloaded skill, for the report.
type arrival struct {
	problems []skill.Problem
	gains    []string
}

func (s *session) apply(ctx context.Context, c *change) (*Report, error) {
	if err := s.refuseHome(); err != nil {
		return nil, err
	}

	c.yanks = s.from.LookUpYanks(ctx)
	files, err := s.changedFiles(c)
	if err != nil {
		return nil, err
	}

	mode := install.Apply
	if c.DryRun {
		mode = install.Rehearse
	}

	plan, err := s.prepare(ctx, c, mode)
	if err != nil {
		return nil, err
	}
	defer plan.Close()

	c.askYanksOfPlaced(plan.Outcomes())
	if err := s.admitSigners(ctx, c, plan.Outcomes()); err != nil {
		return nil, err
	}
	if err := s.admitDependants(ctx, c, plan.Outcomes()); err != nil {
		return nil, err
	}
	if err := s.checkHiddenText(ctx, c, plan.Outcomes()); err != nil {
		return nil, err
	}
	if err := s.checkLinked(ctx, c, plan.Outcomes()); err != nil {
		return nil, err
	}
	if err := s.weigh(ctx, c); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	c.notes = append(c.notes, s.credentialNotes()...)
	if !c.DryRun {
		if err := plan.Commit(ctx, files); err != nil {
			return nil, err
		}
		if err := s.remember(c.Lock); err != nil {
			c.notes = append(c.notes, "cannot record what is installed: "+err.Error())
		}
	}

	c.notes = append(c.notes, s.editNotes(plan)...)
	c.notes = append(c.notes, c.yanks.Finish()...)
	return s.report(c, lockedOutcomes(plan)), nil
}

// changedFiles leaves alone a lock that says the same, however git converted it.
func (s *session) changedFiles(c *change) ([]install.File, error) {
	if c.frozen {
		return nil, nil
	}

	data, err := s.manifest.Encode()
	if err != nil {
		return nil, err
	}

	var files []install.File
	if !bytes.Equal(data, s.manifestFile.Data) {
		files = append(files, install.File{Path: s.manifestFile.Path, Before: s.manifestFile.Before, Data: data})
	}
	if s.lockFile.Before == "" || !maps.EqualFunc(c.Lock, s.locked, lock.Entry.Equal) || s.lockKeepsStaleCredential() {
		files = append(files, install.File{Path: s.lockFile.Path, Before: s.lockFile.Before, Data: c.Lock.Encode()})
	}
	return files, nil
}

func (s *session) prepare(ctx context.Context, c *change, mode install.Mode) (*install.Plan, error) {
	request := install.Request{
		Layout: s.layout, Cache: s.from.Cache, Journal: s.journal(), Data: s.dirs.Project(s.root),
		Config: s.config, Builtin: builtin.Name, Adopt: c.adopted, AsImported: s.asImported(),
		Old: map[string]install.Skill{}, Want: map[string]install.Skill{},
		Mode: mode, Markers: c.markers, Adding: c.adding, Watch: !c.DryRun && !c.checking,
		Force: func(name string) bool {
			return c.Force && (c.named == nil || c.named[name] || c.Lock[name].Hash != s.locked[name].Hash)
		},
		Progress: func(done, total int) { s.opts.Progress("Installing", done, total) },
	}

	if c.asked {
		request.Asked = c.named
	}

	for name, entry := range s.locked {
		request.Old[name] = s.placed(name, entry, s.shelved[name])
	}

	shelved := graph.Shelved(s.manifest.Skills, c.Lock)
	for name, entry := range c.Lock {
		want := s.placed(name, entry, shelved[name])
		fetch := want.Fetch
		want.Fetch = func(ctx context.Context) (*skill.Bundle, error) {
			c.askYanks(name)
			bundle, err := fetch(ctx)
			if err != nil {
				return nil, err
			}

			c.hiddenText.Store(name, hiddenText(name, bundle.Files))
			return bundle, s.admit(ctx, c, name, bundle)
		}

		request.Want[name] = want
	}

	s.planBuiltin(c, &request, shelved)
	if c.only != nil {
		request.Skip = func(name string) bool { return !c.only[name] }
	}
	return install.Prepare(ctx, request)
}

func (s *session) placed(name string, entry lock.Entry, shelved bool) install.Skill {
	placed := install.Skill{Version: entry.Version, Hash: entry.Hash, Shelved: shelved}
	if entry.Hash == "" {
		placed.Linked = s.from.Linked(entry.Source)
	}

	placed.Fetch = func(ctx context.Context) (*skill.Bundle, error) { return s.fetch(ctx, name, entry) }
	return placed
}

func (s *session) fetch(ctx context.Context, name string, entry lock.Entry) (*skill.Bundle, error) {
	return s.from.Fetch(ctx, entry.Source, entry.Ref, entry.Pin, name)
}

// admit holds a download to what its publisher or the lock claimed of it.
func (s *session) admit(ctx context.Context, c *change, name string, bundle *skill.Bundle) error {
	entry, fresh := c.Lock[name], c.Fresh[name]
	claimant := lock.FileName
	if fresh != nil && fresh.Claim != nil && fresh.Claim.Hash != "" {
		claimant = "its publisher"
		if bundle.Name != "" && bundle.Folder != fresh.Folder {
			return fault.New(fault.FalseClaim, "%s is published as %s, but its %s names it %s", entry.Source, fresh.Folder, skill.FileName, bundle.Folder)
		}
	}

	var claimed []skill.Requirement
	for _, requirement := range entry.Requires {
		claimed = append(claimed, requirement.Requirement)
	}

	if want, got := spellRequirements(claimed), spellRequirements(bundle.Requires); !slices.Equal(want, got) {
		err := fault.New(fault.FalseClaim, "%s says that it requires %q, but its %s says %q", claimant, want, skill.FileName, got)
		if fresh == nil {
			err = err.WithHint("lock it afresh: shelf update %s", name)
		}
		return err
	}

	if err := s.checkContent(c, name, bundle); err != nil {
		return err
	}
	if fresh != nil {
		c.fetched.Store(name, &arrival{bundle.Problems, gains(s.powersBefore(ctx, name), bundle.Powers())})
	}
	return nil
}

// admitDependants checks each skill that is in place already, and so was not
// fetched, when the lock says that it requires one that is not.
func (s *session) admitDependants(ctx context.Context, c *change, outcomes map[string]install.Outcome) error {
	arrives := func(r lock.Requirement) bool {
		_, isRoot := s.manifest.Skills[r.Folder]
		return !isRoot && outcomes[r.Folder].Missing
	}

	for name, entry := range c.Lock {
		if entry.Hash == "" || outcomes[name].Wrote || !slices.ContainsFunc(entry.Requires, arrives) {
			continue
		}

		bundle, err := s.fetch(ctx, name, entry)
		if err == nil {
			err = s.admit(ctx, c, name, bundle)
		}
		if err != nil {
			return err
		}
	}

	return nil
}

func spellRequirements(requirements []skill.Requirement) []string {
	spelled := make([]string, len(requirements))
	for i, requirement := range requirements {
		spelled[i] = requirement.String()
	}

	slices.Sort(spelled)
	return slices.Compact(spelled)
}

// powersBefore is none where the old version is gone, so that all count as gained.
func (s *session) powersBefore(ctx context.Context, name string) skill.Powers {
	if entry, ok := s.locked[name]; ok {
		if old, err := s.fetch(ctx, name, entry); err == nil {
			return old.Powers()
		}
	}
	return skill.Powers{}
}

// checkCurrent says how a lock solved from the lock alone differs from it.
func (s *session) checkCurrent(solved lock.Lock) error {
	if s.lockFile.Before == "" && len(solved) > 0 {
		return graph.Stale("there is no " + lock.FileName)
	}

	for _, name := range slices.Concat(solved.Names(), s.locked.Names()) {
		if entry, needed := solved[name]; !needed {
			return graph.Stale(name + " is locked, but nothing in " + manifest.FileName + " needs it")
		} else if !entry.Equal(s.locked[name]) {
			return graph.Stale("the entry for " + name + " would change")
		}
	}
	return nil
}
