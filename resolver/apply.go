package resolver

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/resolver/internal/adopt"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/install/download"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// Every operation that changes a project goes through these phases, in order.
//
//	Phase   Where                Result     A crash during it, or just after, leaves
//	begin   session.go           *session   an earlier crash's journal, for the next run to finish
//	solve   add.go, install.go   *change    new cache entries
//	stage   here                 *staged    also backups of edits, and a staging folder in .shelf/
//	verify  verify.go            verified   the same
//	commit  here                 warnings   the same, until the journal is written; from then on,
//	                                        a change that the next run finishes
//	report  report.go            *Report    the finished change
//
// Skills, links, the manifest and the lock change only in commit, so any earlier
// phase may refuse. The next run sweeps up an abandoned staging folder.
//
// Where to add a rule:
//   - on which sources or versions may be used: in solve, before skills are staged;
//   - on the content of one skill: in download.Downloader.Verify;
//   - on the whole change: in verify;
//   - a question to the user: in approve, between verify and commit.

// apply takes a solved change through the remaining phases.
func apply(ctx context.Context, s *session, c *change) (*Report, error) {
	if err := s.refuseHome(); err != nil {
		return nil, err
	}

	if err := checkAllowed(s, c); err != nil {
		return nil, err
	}

	files, err := changedFiles(s, c)
	if err != nil {
		return nil, err
	}

	mode := install.Apply
	if c.DryRun {
		mode = install.DryRun
	}

	yanks := s.from.LookUpYanks(ctx) // runs in the background until checkRecalls
	plan, err := stage(ctx, s, c, mode, yanks)
	if err != nil {
		return nil, preferRecall(ctx, s, c, yanks, err)
	}
	defer plan.Close()

	checked, err := verify(ctx, s, c, plan)
	if err != nil {
		return nil, err
	}

	recallNotes, err := checkRecalls(ctx, s, c, plan.Outcomes(), yanks)
	if err != nil {
		return nil, err
	}

	if len(checked.gained) > 0 {
		preview := newReport(s, c, plan.lockedOutcomes(), checked, nil)
		if err := approve(ctx, c, preview.Changes); err != nil {
			return nil, err
		}
	}

	var tags []Tag
	if c.op.adds() || c.op == opUpdate {
		tags = s.followedTags(ctx, c.Lock, slices.Collect(maps.Keys(c.Fresh)))
	}

	var commitNotes []string
	if !c.DryRun {
		commitNotes, err = commit(ctx, s, c, plan, files)
		if err != nil {
			return nil, err
		}
	}

	notes := slices.Concat(c.notes, plan.notes, checked.notes, commitNotes, editNotes(plan.Plan), recallNotes)
	report := newReport(s, c, plan.lockedOutcomes(), checked, notes)
	report.Tags, report.Resolved = tags, s.lockChoices(c.Lock)
	if c.DryRun && c.op.checksBudget() {
		report.Listing = previewListing(ctx, s, c, report.Changes)
	}
	return report, nil
}

// staged is a change that is downloaded and ready to be swapped in. Close it when done.
type staged struct {
	*install.Plan
	notes []string
}

// lockedOutcomes leaves out the built-in skill, which is no part of the lock.
func (p *staged) lockedOutcomes() map[string]install.Outcome {
	outcomes := p.Outcomes()
	delete(outcomes, builtin.Name)
	return outcomes
}

// findings returns what staging found in each skill that it downloaded.
func (p *staged) findings() map[string]download.Findings {
	findings := map[string]download.Findings{}
	for name, outcome := range p.Outcomes() {
		if outcome.Download != nil {
			findings[name] = *outcome.Download
		}
	}
	return findings
}

// stage compares the skill folders with the next lock. As far as mode allows, it
// downloads what differs and writes it to the staging folder. yanks may be nil.
func stage(ctx context.Context, s *session, c *change, mode install.Mode, yanks *source.YankLookup) (*staged, error) {
	shelved := graph.Shelved(s.manifest.Skills, c.Lock)
	request := install.Request{
		Layout:     s.layout,
		Cache:      s.from.Cache,
		Downloader: download.Downloader{Sources: s.from, Old: s.locked, Next: c.Result, Yanks: yanks},
		Journal:    s.journal(),
		Data:       s.dirs.Project(s.root),
		Config:     s.config,
		Builtin:    builtin.Name,

		Old:       skillsToPlace(s.from, s.locked, s.shelved),
		Want:      skillsToPlace(s.from, c.Lock, shelved),
		Only:      c.only,
		Skip:      keptOut(s, c),
		Adopt:     c.adopted,
		OtherTool: &adopt.SkillsCLI{Root: s.root, Global: s.opts.Global},

		Mode:       mode,
		Force:      c.forced(s.locked),
		ForceAll:   c.Force && c.named == nil,
		Markers:    c.markConflicts,
		Adding:     c.op.adds(),
		TrackEdits: !c.DryRun && c.op != opCheck,
		Progress:   func(done, total int) { s.opts.Progress("Installing", done, total) },
	}

	if c.op.refusesEdits() {
		request.Asked = c.named
	}

	notes := requestBuiltin(&request, wantsBuiltin(s.manifest, shelved), c.op == opInstallFrozen)

	plan, err := install.Prepare(ctx, request)
	if err != nil {
		return nil, err
	}
	return &staged{Plan: plan, notes: notes}, nil
}

func skillsToPlace(from *source.Sources, locked lock.Lock, shelved map[string]bool) map[string]install.Skill {
	skills := make(map[string]install.Skill, len(locked))
	for name, entry := range locked {
		placed := install.Skill{Version: entry.Version, Hash: entry.Hash, Shelved: shelved[name]}
		if entry.Hash == "" {
			placed.Linked = from.Linked(entry.Source)
		}
		skills[name] = placed
	}
	return skills
}

// commit swaps in the staged skills and the files as one transaction, and returns its warnings.
func commit(ctx context.Context, s *session, c *change, plan *staged, files []install.File) ([]string, error) {
	if err := plan.Commit(ctx, files); err != nil {
		return nil, err
	}

	var notes []string
	if err := recordInstalled(s, c.Lock); err != nil {
		notes = append(notes, "cannot record what is installed: "+err.Error())
	}
	return notes, nil
}

// changedFiles returns the manifest and the lock, if they need writing. Locks are
// compared by their entries, since git may have converted the line endings.
func changedFiles(s *session, c *change) ([]install.File, error) {
	if c.op == opInstallFrozen {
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

	lockIsCurrent := s.lockFile.Before != "" && s.merge == nil && maps.EqualFunc(c.Lock, s.locked, lock.Entry.Equal)
	setsAreCurrent := maps.EqualFunc(s.sets, s.lockedSets, lock.Set.Equal)
	if !lockIsCurrent || !setsAreCurrent || lockKeepsStaleCredential(s.manifest, s.locked) {
		files = append(files, install.File{Path: s.lockFile.Path, Before: s.lockFile.Before, Data: c.Lock.EncodeWithSets(s.sets)})
	}
	return files, nil
}
