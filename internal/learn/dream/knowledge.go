package dream

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/memory"
	"github.com/shelf-skills/shelf/skill"
)

// knowledge is what a project already tells its agents.
type knowledge struct {
	root         string
	store        *memory.Store
	memories     []memory.Memory
	instructions []document // AGENTS.md and the like
	skills       []document
}

// A document is a Markdown file in the project.
type document struct{ name, description, path, text string }

func readKnowledge(root string, dirs home.Dirs) (*knowledge, error) {
	root, err := fsx.Resolve(root)
	if err != nil {
		return nil, err
	}

	store, err := memory.Open(root, dirs)
	if err != nil {
		return nil, err
	}

	k := &knowledge{root: root, store: store, memories: store.Scan().Memories}
	for _, name := range []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"} {
		d, ok := k.read(filepath.Join(root, name))
		isCopy := slices.ContainsFunc(k.instructions, func(other document) bool { return other.text == d.text })
		if ok && !isCopy {
			d.name = name
			k.instructions = append(k.instructions, d)
		}
	}
	return k, k.readSkills()
}

// readSkills takes the installed skills, and those in skills/ that are not installed.
func (k *knowledge) readSkills() error {
	ix, err := index.Open(k.root)
	if err != nil {
		return err
	}

	catalog, err := ix.Scan()
	if err != nil {
		return err
	}

	paths := map[string]string{}
	if tree, err := skill.OpenDir(filepath.Join(k.root, "skills")); err == nil { // most projects have none
		for _, found := range tree.Skills() {
			paths[filepath.Base(found.Dir)] = filepath.Join(k.root, "skills", found.Dir, skill.FileName)
		}
	}

	for _, entry := range catalog.Skills {
		paths[entry.Name] = entry.Path
	}

	delete(paths, builtin.Name)

	for _, name := range slices.Sorted(maps.Keys(paths)) {
		d, ok := k.read(paths[name])
		if !ok {
			continue
		}

		d.name = name
		if parsed, err := skill.Parse([]byte(d.text), name); err == nil {
			d.description = parsed.Description
		}

		k.skills = append(k.skills, d)
	}

	return nil
}

// read returns a file, if it is inside the project and is valid UTF-8.
func (k *knowledge) read(path string) (document, bool) {
	path, err := fsx.ResolveWithin(k.root, path)
	if err != nil {
		return document{}, false
	}

	data, err := fsx.ReadFile(path, maxTargetSize)
	return document{path: path, text: string(data)}, err == nil && utf8.Valid(data)
}

// mentions reports whether a memory or an instruction file holds s.
func (k *knowledge) mentions(s string) bool {
	inMemory := slices.ContainsFunc(k.memories, func(m memory.Memory) bool { return strings.Contains(m.Description+"\n"+m.Body, s) })
	return inMemory || slices.ContainsFunc(k.instructions, func(d document) bool { return strings.Contains(d.text, s) })
}
