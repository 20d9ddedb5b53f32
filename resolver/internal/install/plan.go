// Package install makes a project's skill folders hold what its lock says.
//
// [Prepare] compares each skill with the disk, and fetches and stages what
// differs; [Plan.Commit] then swaps it all in as one transaction. A path that
// shelf did not make is never touched. An edit is kept or merged, or else the
// folder is backed up first.
package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/install/download"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/resolver/internal/install/txn"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/resolver/internal/source/cache"
	"github.com/shelf-skills/shelf/skill"
)

// A Skill is one version, as the lock has it.
type Skill struct {
	Version  string
	Hash     string
	Linked   string // the folder of a skill that is being worked on, which has no Hash
	Shelved  bool
	Document []byte // the SKILL.md of the built-in skill, which has no source
}

// A Mode says how far to go.
type Mode int

// The modes.
const (
	Apply  Mode = iota
	DryRun      // fetch and merge, but stage nothing
	Look        // only compare; what would be refused is drift
)

// A Request is the change to make.
type Request struct {
	Layout     *Layout
	Cache      cache.Cache
	Downloader download.Downloader
	Journal    string
	Data       string // the project's place in the user's data folder, for backups
	Config     string // the folder of the manifest
	Builtin    string // the name of the one skill that no lock has
	Old, Want  map[string]Skill

	Mode       Mode
	Asked      map[string]bool // skills being removed or shelved, whose edits are an error
	Force      map[string]bool // skills whose edits are discarded, after a backup
	ForceAll   bool            // the same for every skill
	Skip       map[string]bool // skills to leave exactly as found
	Only       map[string]bool // if not nil, all other skills are skipped
	Markers    bool            // write conflicts into the files
	Adding     bool            // the change is an add, which decides the hint for a conflict
	TrackEdits bool            // back up every edit that is found, and note those that are gone
	Progress   func(done, total int)

	Adopt     map[string]Adoption
	OtherTool OtherTool
}

// OtherTool is another installer's record of what it put in the project.
type OtherTool interface {
	// Installed reports whether files are exactly those that it installed under name.
	Installed(name string, files []skill.File) bool
}

// An Outcome is what becomes of one name.
type Outcome struct {
	Drift        []string // how the disk differs from what is wanted, apart from edits
	Absent       int      // how much of Drift is an empty place
	Missing      bool
	Wrote        bool // a copy is written
	Edited       bool // it has edits, and keeps them
	EditedFiles  []string
	EditedCopies []EditedCopy // as found, before any merge
	Merged       bool
	Conflicts    []string
	Backup       string
	Repaired     []string // files that a power cut damaged, and that are restored
	Apart        []string // agents' copies that do not get the edits, since their own conflict
	LeftBehind   string   // an edited folder that is no longer wanted, and stays

	Download *download.Findings // nil if the wanted version was not fetched
}

// An EditedCopy is a folder with edits. A skill has several where an agent cannot follow links.
type EditedCopy struct {
	Path string
	Base string // the hash that the edits were made to
}

// A Plan is a prepared change. Call [Plan.Close] when done with it.
type Plan struct {
	Request
	// BackupErr is why edits could not be backed up, which stops nothing.
	BackupErr error

	seen       *seenEdits
	nextOwners map[string]string
	state      state
	mirrors    []Mirror // the layout's, and those it had before
	jobs       []*job
	begin      func() (*txn.Txn, error)
	linksWork  func() bool
	started    *txn.Txn
	newLocal   bool
	committed  bool
}

const linksUsuallyWork = runtime.GOOS != "windows"

// Prepare changes nothing outside the cache, the backups and the staging folder.
func Prepare(ctx context.Context, request Request) (*Plan, error) {
	p := &Plan{Request: request, state: request.Layout.readState()}
	p.begin, p.linksWork = sync.OnceValues(p.startTxn), sync.OnceValue(p.probeLinks)
	p.mirrors, p.nextOwners = p.allMirrors(), p.owners()
	names := slices.AppendSeq(slices.Collect(maps.Keys(p.Want)), maps.Keys(p.Old))
	for recorded := range p.state.Paths {
		names = append(names, path.Base(recorded))
	}

	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if p.skips(name) {
			continue
		}

		p.jobs = append(p.jobs, p.newJob(name))
	}

	err := p.runJobs(ctx)
	if p.TrackEdits {
		p.BackupErr = p.backUpFoundEdits(ctx, err == nil && p.Mode == Apply)
	}

	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// runJobs stops at the first failure, but gathers every refusal, since the user must settle each.
func (p *Plan) runJobs(ctx context.Context) error {
	refusals := make([]error, len(p.jobs))
	group, ctx := errgroup.WithContext(ctx)
	var taken, done atomic.Int64
	for range p.workers() { // a goroutine for each job would spend longer on growing its stack
		group.Go(func() error {
			var room bytes.Buffer // new memory for each skill would cost more than reading it
			for i := int(taken.Add(1)) - 1; i < len(p.jobs) && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				j := p.jobs[i]
				err := j.run(ctx, &room)
				finished := done.Add(1)
				if j.Wrote && p.Progress != nil {
					p.Progress(int(finished), len(p.jobs))
				}

				switch {
				case err == nil:
				case !fault.Is(err, fault.NotOwned, fault.Edited, fault.Conflict):
					return err
				case p.Mode == Look:
					j.Drift = append(j.Drift, err.Error())
				default:
					refusals[i] = err
				}
			}
			return ctx.Err()
		})
	}

	if err := group.Wait(); err != nil {
		return err
	}
	return errors.Join(refusals...)
}

// workers is how many jobs run at once, which the slowest source decides.
func (p *Plan) workers() int {
	workers := 0
	for _, entry := range p.Downloader.Next.Lock {
		workers = max(workers, source.ParallelFor(entry.Source))
		if workers == source.Parallel {
			break
		}
	}
	return cmp.Or(workers, source.Parallel)
}

func (p *Plan) startTxn() (t *txn.Txn, err error) {
	p.newLocal = !fsx.Exists(p.Layout.Local)
	if err := p.Layout.MakeLocal(); err != nil {
		return nil, err
	}

	p.started, err = txn.Begin(p.Layout.Local, p.Journal)
	return p.started, err
}

func (p *Plan) probeLinks() bool {
	if p.Mode != Apply {
		return linksUsuallyWork
	}

	t, err := p.begin()
	return err != nil || os.Symlink(".", t.Slot()) == nil
}

// Outcomes tells, by name, what the plan does or did.
func (p *Plan) Outcomes() map[string]Outcome {
	outcomes := make(map[string]Outcome, len(p.jobs))
	for _, j := range p.jobs {
		outcomes[j.name] = j.Outcome
	}
	return outcomes
}

// A File is the manifest or the lock, to be replaced with the skills.
type File struct {
	Path, Before string // Before is its fingerprint when it was read
	Data         []byte
}

// Commit writes files and swaps in all that was staged.
func (p *Plan) Commit(ctx context.Context, files []File) error {
	if err := p.commit(files); err != nil {
		return err
	}

	if p.TrackEdits {
		p.BackupErr = errors.Join(p.BackupErr, p.backUpWrittenEdits(ctx))
	}
	return nil
}

func (p *Plan) commit(files []File) error {
	var steps []txn.Step
	reread := false
	next := state{Version: stateVersion, Paths: map[string]record{}, Owners: p.nextOwners}
	p.recordMirrors(&next)
	for at, recorded := range p.state.Paths {
		if p.skips(path.Base(at)) {
			next.Paths[at] = recorded
		}
	}

	for _, j := range p.jobs {
		steps = append(append(steps, j.adds...), j.drops...)
		maps.Copy(next.Paths, j.records)
		reread = reread || j.reread
	}

	sameMirrors := slices.Equal(next.Mirrors, p.state.Mirrors) && maps.Equal(next.Profiles, p.state.Profiles)
	sameRecords := maps.Equal(next.Paths, p.state.Paths) && maps.Equal(next.Owners, p.state.Owners)
	sameState := !reread && sameRecords && (sameMirrors || len(p.jobs) == 0)
	if len(files)+len(steps) == 0 && sameState {
		return nil
	}

	t, err := p.begin()
	if err != nil {
		return err
	}

	// The state goes last: until then the old one tells what the old copies are.
	steps, err = p.withFiles(t, files, steps, next)
	if err != nil {
		return err
	}
	if err := p.backUp(); err != nil {
		return err
	}

	p.committed = true
	return t.Commit(steps)
}

func (p *Plan) withFiles(t *txn.Txn, files []File, steps []txn.Step, next state) ([]txn.Step, error) {
	var all []txn.Step
	for _, file := range files {
		step, err := t.StageFile(file.Path, file.Before, file.Data, true)
		if err != nil {
			return nil, err
		}
		all = append(all, step)
	}

	data, err := json.Marshal(next)
	if err != nil {
		return nil, err
	}

	before, err := edits.List(p.Layout.statePath())
	if err != nil {
		return nil, err
	}

	flush := p.Layout.User // its profiles cannot be rebuilt
	last, err := t.StageFile(p.Layout.statePath(), before.Fingerprint, data, flush)
	return append(append(all, steps...), last), err
}

// Close removes what is still staged.
func (p *Plan) Close() {
	if p.started != nil {
		p.started.Discard()
	}
	if p.newLocal && !p.committed {
		_ = os.RemoveAll(p.Layout.Local) // it holds only what this plan made
	}
}
