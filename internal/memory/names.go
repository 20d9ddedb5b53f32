package memory

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

func (m Memory) stem() string {
	return strings.TrimSuffix(filepath.Base(m.Path), filepath.Ext(m.Path))
}

func (m Memory) qualified() string {
	if m.Scope == Organisation {
		return string(m.Scope) + "/" + m.Skill + "/" + m.stem()
	}
	return string(m.Scope) + "/" + m.stem()
}

// fullName tells even two private memories of one name apart.
func (m Memory) fullName() string {
	switch {
	case m.Scope != Private:
		return m.qualified()
	case m.Unassigned:
		return "unassigned/" + m.stem()
	case m.everywhere:
		return "user/" + m.stem()
	}
	return filepath.Base(filepath.Dir(m.Path)) + "/" + m.stem()
}

// assignNames gives each memory its shortest unambiguous name. Withheld memories do
// not affect the names of others, so a name means the same in every view.
func assignNames(memories []Memory) {
	uses := map[string]int{}
	for _, m := range memories {
		if !m.withheld() {
			uses[m.stem()]++
			uses[m.qualified()]++
		}
	}

	for i, m := range memories {
		switch {
		case m.Unassigned && uses[m.stem()] == 0:
		case m.withheld() || uses[m.qualified()] > 1:
			memories[i].Name = m.fullName()
		case uses[m.stem()] > 1:
			memories[i].Name = m.qualified()
		}
	}
}

func (m Memory) hasName(name string) bool {
	if m.OtherProject != "" {
		return name == m.fullName()
	}
	return slices.Contains([]string{m.stem(), filepath.Base(m.Path), m.qualified(), string(m.Scope) + "/" + m.stem(), m.fullName()}, name)
}

func (s *Store) find(name string) (Memory, error) {
	view := ForPerson
	if s.view != ForAgent && strings.Contains(name, "/") {
		view = AllProjects
	}

	matches := slices.DeleteFunc(s.With(view).locate().Memories, func(m Memory) bool { return !m.hasName(name) })
	if len(matches) > 1 {
		matches = slices.DeleteFunc(matches, Memory.withheld)
	}

	switch {
	case len(matches) == 0:
		return Memory{}, notFound(name)
	case len(matches) > 1:
		names := make([]string, len(matches))
		for i, m := range matches {
			names[i] = m.Name
		}
		return Memory{}, fault.New(fault.Ambiguous, "%d memories are named %s", len(matches), name).
			WithHint("name one of: %s", text.Some(names, 5))
	case matches[0].withheld() && s.view == ForAgent:
		return Memory{}, fault.New(fault.NotFound, "the private memory %s belongs to no project yet, so agents are not given it", name).
			WithHint("its owner can run, in the project that it is about: shelf memory assign %s", text.ShellWord(name))
	}

	return matches[0], nil
}

func notFound(name string) error {
	return fault.New(fault.NotFound, "no memory is named %s", name).WithHint("see them all with: shelf memory list")
}
