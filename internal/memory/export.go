package memory

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// AsList writes memories as a Markdown list, to paste into another assistant.
func AsList(memories []Memory) string {
	var list strings.Builder
	for _, m := range memories {
		list.WriteString("- " + strings.ReplaceAll(m.fact(), "\n", "\n  ") + "\n")
	}
	return list.String()
}

// fact is all that a memory says: its body, after a description that adds to it.
func (m Memory) fact() string {
	if summary(m.Body) == m.Description {
		return m.Body
	}
	return strings.TrimSpace(m.Description + "\n" + m.Body)
}

// Export copies memories into dir byte for byte, with a MEMORY.md: the layout
// of Claude Code's memory folder. It writes nothing if a file there differs,
// or if a private memory would land in the project.
func (s *Store) Export(memories []Memory, dir string) error {
	dir, err := fsx.Resolve(dir)
	if err != nil {
		return err
	}

	root, err := fsx.Resolve(s.root)
	if err != nil {
		return err
	}

	user, _ := fsx.Resolve(s.dirs.User) // a home folder is no project, even when shelf runs in it
	var copies []Memory
	taken := map[string]bool{}
	for _, m := range memories {
		if m.Scope == Private && root != user && fsx.Within(root, dir) {
			return fault.New(fault.Private, "%s is private, and %s is inside the project", m.Name, dir).
				WithHint("export to a folder elsewhere, or add --scope team")
		}

		name := freeName(m.stem(), taken)
		taken[strings.ToLower(name)] = true
		m.Path = filepath.Join(dir, name+".md")
		if old, _ := fsx.ReadFile(m.Path, MaxSize); fsx.Exists(m.Path) && !bytes.Equal(old, m.Data) {
			return wouldOverwrite(m.Path)
		}

		copies = append(copies, m)
	}

	index := filepath.Join(dir, IndexFile)
	if old, _ := fsx.ReadFile(index, MaxSize); fsx.Exists(index) && !isGeneratedIndex(old) {
		return wouldOverwrite(index)
	}

	for _, m := range copies {
		if err := fsx.WriteFile(m.Path, m.Data, 0o600); err != nil {
			return err
		}
	}

	listed := slices.DeleteFunc(copies, Memory.withheld) // an agent may load this index
	return fsx.WriteFile(index, []byte(indexFile(dir, listed)), 0o600)
}

func wouldOverwrite(path string) error {
	return fault.New(fault.Exists, "%s is there already, with other text", path).WithHint("export to an empty folder")
}
