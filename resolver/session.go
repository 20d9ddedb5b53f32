package resolver

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/filelock"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/adopt"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/resolver/internal/install/txn"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/resolver/internal/trust"
	"github.com/shelf-skills/shelf/skill"
)

// A session is a project as read under its lock, for one operation.
type session struct {
	*Project
	manifest   *manifest.Manifest // edited by the operation
	locked     lock.Lock          // as read
	lockedSets lock.Sets          // as read
	sets       lock.Sets          // as the operation leaves them
	shelved    map[string]bool    // as read
	inherited  string             // the registry that a project above names, if this one names none
	layout     *install.Layout
	from       *source.Sources

	manifestFile, lockFile install.File
	unlock                 func()

	mergesLock bool
	merge      *lockMerge // nil unless the lock is conflicted
}

// access is what a session may do.
type access struct {
	readOnly bool // write nothing, not even to finish an interrupted change
	offline  bool

	mergesLock bool // resolve a lock that git left conflicted
}

func (p *Project) begin(ctx context.Context, may access) (*session, error) {
	if err := p.refuseHome(); err != nil && !may.readOnly {
		return nil, err
	}

	layout, err := install.NewLayout(p.root, p.opts.Global, nil, p.dirs)
	if err != nil {
		return nil, err
	}

	s := &session{Project: p, mergesLock: may.mergesLock}
	if s.unlock, err = p.lockProject(ctx, layout); err != nil {
		return nil, err
	}
	if !may.readOnly {
		err = txn.Recover(layout.Local, p.journal())
	}
	if err == nil {
		err = s.read(may.offline)
	}

	if err != nil {
		s.unlock()
		return nil, err
	}

	if err := s.settleLock(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) close() {
	s.from.Close()
	s.unlock()
}

func (p *Project) journal() string { return filepath.Join(p.dirs.Project(p.root), "journal.json") }

// lockProject waits until no other shelf is at work in the project. It locks the
// folder itself where the platform can, which leaves no file behind.
func (p *Project) lockProject(ctx context.Context, layout *install.Layout) (release func(), err error) {
	if err := os.MkdirAll(p.config, 0o755); err != nil {
		return nil, err
	}

	waiting := func() { p.opts.Progress("Waiting for another shelf to finish", 0, 0) }
	held, err := filelock.Acquire(ctx, p.config, filelock.Options{Folder: true, OnWait: waiting})
	if err == nil {
		return held.Release, nil
	}
	if errors.Is(err, ctx.Err()) {
		return nil, err
	}

	// The folder cannot be locked here, so a file in it is.
	path, err := layout.Resolve(filepath.Join(layout.Local, "lock"))
	if err = errors.Join(err, layout.MakeLocal()); err != nil {
		return nil, err
	}

	held, err = filelock.Acquire(ctx, path, filelock.Options{OnWait: waiting})
	if err != nil {
		return nil, err
	}
	return held.Release, nil
}

func (s *session) read(offline bool) (err error) {
	var manifestRead errgroup.Group
	manifestRead.Go(func() (err error) {
		s.manifest, s.manifestFile, err = s.readManifest()
		return err
	})

	s.lockFile, err = s.readFile(lock.FileName)
	if err == nil {
		s.locked, s.lockedSets, err = s.parseLock()
		s.sets = s.lockedSets
	}
	if err := cmp.Or(manifestRead.Wait(), err); err != nil {
		return err
	}
	if s.layout, err = install.NewLayout(s.root, s.opts.Global, s.manifest.Agents, s.dirs); err != nil {
		return err
	}

	if s.manifest.Registry == "" {
		if s.inherited, err = s.inheritedRegistry(); err != nil {
			return err
		}
	}

	var agentDirs []string
	if s.opts.Global {
		agentDirs = append(adopt.AgentDirs(s.layout), adoptedInPlace(s.locked, s.dirs)...)
	}

	s.from = s.sources(agentDirs, offline)
	if len(s.sets) > 0 {
		_ = s.bringMembers() // solving reports it, unless the operation mends it
	}

	s.shelved = graph.Shelved(s.manifest.Skills, s.locked)
	s.from.Credentialed = credentialed(s.manifest, s.locked)
	return nil
}

// adoptedInPlace lists the user's folders that are locked as their own source.
// They stay so when the environment moves the agent that they were found in.
func adoptedInPlace(locked lock.Lock, user home.Dirs) []string {
	var dirs []string
	for _, entry := range locked {
		if !entry.Traits().OnDisk || entry.Hash != "" {
			continue
		}

		dir, err := fsx.Resolve(filepath.Join(user.Expand(entry.Location), entry.Dir))
		if err == nil {
			dirs = append(dirs, dir)
		}
	}

	return dirs
}

func (p *Project) readManifest() (*manifest.Manifest, install.File, error) {
	file, err := p.readFile(manifest.FileName)
	if err != nil {
		return nil, file, err
	}

	m, err := manifest.Parse(file.Data)
	return m, file, err
}

// readFile reads the manifest or the lock. Before is empty if there is none.
func (p *Project) readFile(name string) (file install.File, err error) {
	const maxSize = 64 << 20

	if p.inHome {
		return file, nil
	}

	path := filepath.Join(p.config, name)
	if p.opts.Global {
		file.Path, err = fsx.Resolve(path)
	} else {
		file.Path, err = fsx.ResolveWithin(p.root, path)
	}

	if err != nil {
		return file, err
	}

	listing, err := edits.List(file.Path)
	if err != nil {
		return file, err
	}

	file.Before = listing.Fingerprint
	if p.opts.Global {
		file.Data, err = fsx.ReadFile(file.Path, maxSize)
	} else {
		file.Data, err = fsx.ReadFileIn(p.root, file.Path, maxSize)
	}

	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return file, err
}

func (s *session) needManifest() error {
	if s.manifestFile.Before != "" {
		return nil
	}
	if err := s.refuseHome(); err != nil {
		return err
	}

	return fault.New(fault.NoManifest, "there is no %s in %s", manifest.FileName, s.config).
		WithHint("add a first skill with: shelf add SOURCE\nor adopt those that are here with: shelf import")
}

// needLocked refuses a name that is not in the lock.
func (s *session) needLocked(names ...string) error {
	for _, name := range names {
		_, isLocked := s.locked[name]
		_, isRoot := s.manifest.Skills[name]
		_, isSet := s.manifest.Sets[name]
		if !isLocked && !isRoot && !isSet {
			hint := "it has none yet"
			if len(s.locked) > 0 {
				hint = "it has " + text.Some(s.locked.Names(), 20)
			}
			return fault.New(fault.NotFound, "%s is not a skill that shelf manages in this project", name).WithHint("%s", text.Suggest(name, s.locked.Names(), hint))
		}
	}
	return nil
}

// roots gives the manifest's bare names their registry.
func (s *session) roots() (map[string]manifest.Entry, error) {
	location, err := s.defaultRegistry(s.manifest)
	if err != nil {
		return nil, err
	}

	roots := maps.Clone(s.manifest.Skills)
	for name, entry := range roots {
		if entry.IsSite() && entry.Dir == "" {
			entry.Dir = name // a site has no skill at its root
			roots[name] = entry
		}

		if entry.Location != "" {
			continue
		}

		entry.Source = origin.InRegistry(location, name)

		// One user's default must not move what another locked.
		if locked := s.locked[name]; s.declaredRegistry() == "" && locked.Traits().Registry && locked.Base() == entry.Base() {
			entry.Source = locked.Source
		}

		roots[name] = entry
	}

	return roots, nil
}

// resolve completes request from the manifest and the lock, and solves it.
func (s *session) resolve(ctx context.Context, request graph.Request) (_ *graph.Result, err error) {
	if _, err := s.restrict(); err != nil {
		return nil, err
	}

	if err := s.resolveSets(ctx, nil, request.Frozen); err != nil {
		return nil, err
	}
	if request.Roots, err = s.roots(); err != nil {
		return nil, err
	}

	request.Replacing = s.replacements(request.Roots)
	if request.Lock == nil {
		request.Lock = s.locked
	}

	request.Hosts = []string{origin.InRegistry(s.declaredRegistry(), "any").Host()}
	for _, entry := range request.Roots {
		if !slices.Contains(request.Hosts, entry.Host()) {
			request.Hosts = append(request.Hosts, entry.Host())
		}
	}

	if len(request.Refresh) > 0 {
		s.opts.Progress("Resolving", 0, 0)
	}

	solved, err := graph.Resolve(ctx, s.from, request)
	return solved, s.blameSets(err)
}

// fetch returns a locked version from the cache or its source.
func (s *session) fetch(ctx context.Context, name string, entry lock.Entry) (*skill.Bundle, error) {
	return s.from.Fetch(ctx, entry.Source, entry.Ref, entry.Pin, name)
}

func (s *session) trustPolicy() trust.Policy {
	return trust.Policy{Tables: s.trustTables, Sources: s.from, Dirs: s.dirs}
}
