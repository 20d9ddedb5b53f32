package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// A tree holds skills in folders, as a [skill.Tree] does.
type tree interface {
	Skills() []skill.Found
	Load(dir string) (*skill.Bundle, error)
}

// A Snapshot is a folder, an archive, a commit or a site, as it is now.
type Snapshot struct {
	Commit  string
	Version string // that of the git tag which led here, if one did

	tree   tree
	once   sync.Once
	found  []skill.Found
	byName map[string][]skill.Found
}

type snapshotKey struct {
	origin.Source
	origin.Track
}

// Skills lists the snapshot's skills, sorted by folder.
func (s *Snapshot) Skills() []skill.Found {
	s.once.Do(func() {
		s.found, s.byName = s.tree.Skills(), map[string][]skill.Found{}
		for _, found := range s.found {
			s.byName[found.Folder] = append(s.byName[found.Folder], found)
		}
	})
	return s.found
}

// nearest finds, of the skills with a name, the one that shares most folders
// with dir: two plugins of one repository may each have their own.
func (s *Snapshot) nearest(name, dir string) (best skill.Found, ok bool) {
	s.Skills()
	most, steps := -1, strings.Split(dir, "/")
	for _, found := range s.byName[name] {
		shared := 0
		for step := range strings.SplitSeq(path.Dir(found.Dir), "/") {
			if shared == len(steps)-1 || step != steps[shared] {
				break
			}
			shared++
		}

		winsTie := shared == most && found.DuplicateOf == ""
		if shared > most || winsTie {
			best, most = found, shared
		}
	}

	return best, most >= 0
}

// Load reads the skill in a folder, "" being the root.
func (s *Snapshot) Load(dir string) (*skill.Bundle, error) { return s.tree.Load(cmp.Or(dir, ".")) }

// ReadFile is as [skill.Tree.ReadFile]. A site has no files but its skills'.
func (s *Snapshot) ReadFile(name string) (data []byte, ok bool, err error) {
	if files, ok := s.tree.(interface {
		ReadFile(string) ([]byte, bool, error)
	}); ok {
		return files.ReadFile(name)
	}
	return nil, false, nil
}

// Files is as [skill.Tree.Files].
func (s *Snapshot) Files(name string) []string {
	if files, ok := s.tree.(interface{ Files(string) []string }); ok {
		return files.Files(name)
	}
	return nil
}

// Snapshot opens the tree that holds source.
func (s *Sources) Snapshot(ctx context.Context, source origin.Source, track origin.Track) (*Snapshot, error) {
	kind := kinds[source.Kind]
	if kind.open == nil {
		return nil, fmt.Errorf("%s sources: %w", source.Kind, errors.ErrUnsupported)
	}

	source = source.Tree()
	if !kind.Refs && !kind.VersionTags {
		track = origin.Track{}
	}

	return s.snapshots.get(snapshotKey{source, track}, func() (*Snapshot, error) {
		return kind.open(s, ctx, source, track)
	})
}

// A treeReader reads skills from a source's [Snapshot].
type treeReader struct{ *Sources }

// offers lists the one version that the tree holds.
func (s treeReader) offers(ctx context.Context, source origin.Source, track origin.Track) ([]string, error) {
	return s.onlyOffer(ctx, source, track)
}

func archiveName(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), ".tar")
}

func (s treeReader) release(ctx context.Context, source origin.Source, track origin.Track, _ string) (*Release, error) {
	if s.overlapsProject(source) {
		return nil, fault.New(fault.Overlap, "the skill in %s and the folder that it would be installed to overlap", source).
			WithHint("keep the skill in a folder of its own, such as skills/NAME")
	}
	if dir := s.Linked(source); dir != "" {
		return linkedRelease(dir)
	}

	snapshot, err := s.Snapshot(ctx, source, track)
	if err != nil {
		return nil, err
	}

	bundle, err := snapshot.Load(source.Dir)
	if fault.Is(err, fault.NoSkill) && source.Dir != "" {
		return nil, fault.New(fault.NoSkill, "%s has no skill in %s", source.Tree(), source.Dir).
			WithHint("if it has moved since it was locked, shelf update follows it; otherwise correct its folder in shelf.toml")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}

	release := &Release{
		Pin:    origin.Pin{Version: cmp.Or(snapshot.Version, bundle.Version), Commit: snapshot.Commit, Hash: bundle.Hash()},
		Folder: bundle.Folder, Set: bundle.IsSet(), Requires: bundle.Requires, LeftOut: bundle.LeftOut, Lacking: Lacking(bundle.Problems),
	}

	if bundle.Version != release.Version {
		release.Declared = bundle.Version
	}
	return release, s.Cache.Put(release.Hash, bundle)
}

// overlapsProject reports whether a source's folder holds the project, or is inside its .shelf folder.
func (s *Sources) overlapsProject(source origin.Source) bool {
	dir := s.Folder(source)
	if dir == "" {
		return false
	}
	return fsx.Within(dir, s.Root) || fsx.Within(filepath.Join(s.Root, ".shelf"), dir)
}

// linkedRelease reads as little as it can, since every install does it.
func linkedRelease(dir string) (*Release, error) {
	head, err := skill.ReadHead(filepath.Join(dir, skill.FileName))
	if err != nil { // it may be skill.md
		bundle, err := skill.LoadAsIs(dir)
		if err != nil {
			return nil, err
		}
		head = bundle.Skill
	}
	return &Release{Pin: origin.Pin{Version: head.Version}, Folder: head.Folder, Set: head.IsSet(), Requires: head.Requires, Problems: head.Problems}, nil
}

func (s treeReader) fetch(ctx context.Context, source origin.Source, pin origin.Pin, _ string) (*skill.Bundle, error) {
	snapshot, err := s.Snapshot(ctx, source, origin.Track{Ref: pin.Commit})
	if err != nil {
		return nil, err
	}
	return snapshot.LoadLocked(source.Dir, pin.Hash)
}

// sibling looks beside a lone folder, then in the source's tree. For a linked
// skill it also looks in the rest of the project.
func (s treeReader) sibling(ctx context.Context, source origin.Source, track origin.Track, name string) (origin.Source, bool, error) {
	trees := []origin.Source{source.Tree()}
	if source.IsFolder() && source.Dir == "" {
		beside := origin.Source{Kind: origin.Path, Location: origin.CleanPath(source.Location + "/../" + name)}
		if fsx.Exists(filepath.Join(s.Folder(beside), skill.FileName)) {
			return beside, true, nil
		}
		if s.Linked(source) != "" && fsx.Within(s.Workspace[0], s.Root) {
			trees = append(trees, origin.Source{Kind: origin.Path, Location: "."})
		}
	}

	for _, within := range trees {
		snapshot, err := s.Snapshot(ctx, within, track)
		if err != nil {
			return origin.Source{}, false, err
		}

		from := source.Dir
		if within != source.Tree() {
			from = source.Location
		}

		found, ok := snapshot.nearest(name, from)

		// What is in a project's dot folders was installed there from elsewhere.
		installed := within.Location == "." && strings.HasPrefix(found.Dir, ".")
		if ok && !installed {
			return s.Spell(within.At(found.Dir)), true, nil
		}
	}

	return origin.Source{}, false, nil
}

// Spell gives a skill that is being worked on its plain path from the root,
// which holds on any machine.
func (s *Sources) Spell(source origin.Source) origin.Source {
	if dir := s.Linked(source); dir != "" && fsx.Within(s.Root, dir) {
		if rel, err := filepath.Rel(s.Root, dir); err == nil {
			return origin.Source{Kind: origin.Path, Location: origin.CleanPath(rel)}
		}
	}
	return source
}
