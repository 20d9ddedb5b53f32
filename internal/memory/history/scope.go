package history

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/resolver"
	"github.com/shelf-skills/shelf/skill"
)

// PrivateMemory is the folder of the user's own memories. Those about one
// project are beneath it, in [ProjectMemory].
func PrivateMemory(dirs home.Dirs) string { return filepath.Join(dirs.Data, "memory") }

// TeamMemory is the folder of a project's memories.
func TeamMemory(root string) string { return filepath.Join(root, ".agents", "memory") }

// Notes is the folder of a project's task notes.
func Notes(root string) string { return filepath.Join(root, ".agent-notes") }

// A file is a path with its links resolved, and where its versions are kept.
type file struct {
	path    string
	root    string // the folder that path must stay in
	name    string // for people: from the root, where it is in the project
	history string

	private, inSkill bool
}

// confined is the way to read, write or remove the file.
func (f file) confined() fsx.Confined { return fsx.Confined{Root: f.root, Path: f.path} }

func (s *Store) locate(name string) (f file, err error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(s.root, name)
	}

	private, err := fsx.Resolve(PrivateMemory(s.dirs))
	if err != nil {
		return f, err
	}

	base, histories := s.root, s.projectHistory()

	// Decide before resolving links, so that a link in the project cannot reach a private
	// memory.
	f.private = fsx.Within(private, name) || fsx.Within(PrivateMemory(s.dirs), name)
	if f.private {
		base, histories = private, filepath.Join(s.dirs.Data, "history")
	}

	confined, err := fsx.Confine(base, name)
	if err != nil {
		return f, err
	}
	f.root, f.path = confined.Root, confined.Path

	rel, err := filepath.Rel(base, f.path)
	f.name = filepath.ToSlash(rel)
	sum := sha256.Sum256([]byte(f.name))
	f.history = filepath.Join(histories, fmt.Sprintf("%x", sum[:12]))
	if f.private {
		f.name = f.path
	}
	return f, err
}

func (s *Store) writable(ctx context.Context, name string) (file, error) {
	f, err := s.locate(name)
	if err != nil {
		return f, err
	}

	isMarkdown := strings.EqualFold(filepath.Ext(f.path), ".md")
	if isMarkdown && f.private {
		return f, nil
	}
	if isMarkdown && (s.under(TeamMemory(s.root), f) || s.under(Notes(s.root), f)) {
		return f, s.dirs.RefuseHome(s.root)
	}

	dir := s.skillOf(f)
	if dir == "" {
		return f, fault.New(fault.ReadOnly, "%s is not a memory, a note or a file of one of this project's own skills", f.name)
	}

	installed, err := s.installed(ctx, f)
	if installed {
		return f, fault.New(fault.ReadOnly, "%s is part of an installed skill, which is read-only here", f.name).
			WithHint("change it at its source, and run shelf update")
	}

	f.inSkill = true
	return f, err
}

// under reports whether f is inside dir. dir may be a link, but not to the project's
// root.
func (s *Store) under(dir string, f file) bool {
	dir, err := fsx.ResolveWithin(s.root, dir)
	return err == nil && dir != s.root && fsx.Within(dir, f.path)
}

// skillOf finds the skill that f is in. A new one may start only in skills/.
func (s *Store) skillOf(f file) string {
	if f.private {
		return ""
	}

	for dir := path.Dir(f.name); dir != "."; dir = path.Dir(dir) {
		isSkill := fsx.Exists(filepath.Join(s.root, dir, skill.FileName))
		mayStartSkill := path.Dir(dir) == "skills" && skill.SafeName(path.Base(dir))
		if isSkill || mayStartSkill {
			return dir
		}
	}
	return ""
}

func (s *Store) installed(ctx context.Context, f file) (bool, error) {
	if s.under(filepath.Join(s.root, ".shelf"), f) {
		return true, nil
	}

	var folders []string // the name under each agent's folder that holds f
	for _, a := range agent.All() {
		for _, dir := range a.Project {
			if dir, err := fsx.ResolveWithin(s.root, filepath.Join(s.root, dir)); err == nil && fsx.Within(dir, f.path) {
				folder, _, _ := strings.Cut(filepath.ToSlash(strings.TrimPrefix(f.path, dir+string(filepath.Separator))), "/")
				folders = append(folders, strings.ToLower(folder))
			}
		}
	}

	if len(folders) == 0 {
		return false, nil
	}

	project, err := resolver.Open(resolver.Options{Dir: s.root, Global: s.dirs.IsHome(s.root)})
	if err != nil {
		return false, err
	}

	locked, err := project.List(ctx)
	return slices.Contains(folders, "shelf") || slices.ContainsFunc(locked, func(l resolver.Status) bool {
		return !l.Linked && slices.Contains(folders, strings.ToLower(l.Name))
	}), err
}
