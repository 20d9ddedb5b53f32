package skill

import (
	"bytes"
	"path"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// The codes of a [Problem] that names content which a skill lacks.
const (
	CodeLFSPointer     = "lfs-pointer"
	CodeEmptySubmodule = "empty-submodule"
)

func lfsPointerProblem(name string) Problem {
	return Problem{Code: CodeLFSPointer, File: name, Blocking: true, Message: "is a Git LFS pointer, not the file's content, which git lfs pull fetches"}
}

func submoduleProblem(name string) Problem {
	return Problem{Code: CodeEmptySubmodule, File: name, Blocking: true, Message: "is a git submodule without its content, which git submodule update --init --recursive fetches"}
}

// isLFSPointer reports whether a file only stands for one that Git LFS keeps.
func isLFSPointer(data []byte) bool {
	const maxPointerSize = 1024

	if len(data) >= maxPointerSize || !bytes.Contains(data, []byte("oid sha256:")) {
		return false
	}

	lines := strings.Split(strings.TrimSpace(text.LF(text.Decode(data))), "\n")
	switch lines[0] {
	case "version https://git-lfs.github.com/spec/v1", "version https://hawser.github.com/spec/v1":
		return strings.HasPrefix(lines[len(lines)-1], "size ")
	}
	return false
}

// isEmptySubmodule reports whether a node stands where a submodule's files should be.
func (c *collector) isEmptySubmodule(found *node) (bool, error) {
	if found.children == nil {
		return found.Submodule, nil
	}

	onlyGit := len(found.children) == 1 && found.children[".git"] != nil
	if len(found.children) > 0 && !onlyGit {
		return false, nil
	}
	if c.tree.declaresSubmodule(found.Path) {
		return true, nil
	}
	if c.tree.checkout == nil || c.asIs {
		return false, nil
	}
	return c.tree.checkout.isSubmodule(found.Path)
}

// missingSkill returns an error if a would-be skill's folder is an empty submodule.
func (t *Tree) missingSkill(folder *node) error {
	if folder == nil {
		return nil
	}

	c := collector{tree: t}
	if empty, _ := c.isEmptySubmodule(folder); !empty { // if git fails, loading any skill says so
		return nil
	}

	return fault.New(fault.Incomplete, "it is a git submodule without its content").
		WithHint("use the submodule's own repository, or a clone after git submodule update --init --recursive")
}

// missingSkills finds the empty submodules that stand where skills are kept.
func (t *Tree) missingSkills(folder *node) []Found {
	var found []Found
	for name, child := range folder.children {
		if t.folderName(folder) == "skills" {
			if err := t.missingSkill(child); err != nil {
				found = append(found, Found{Skill: &Skill{Folder: folderFor("", name)}, Dir: child.Path, Err: err})
			}
		}

		// A submodule inside a skill is that skill's problem.
		if child.children != nil && t.document(child) == nil {
			found = append(found, t.missingSkills(child)...)
		}
	}

	return found
}

// declaresSubmodule reads .gitmodules, which is all that tells of a submodule
// in a repository's archive.
func (t *Tree) declaresSubmodule(name string) bool {
	for folder := name; folder != "."; {
		folder = path.Dir(folder)
		data, _, _ := t.ReadFile(path.Join(folder, ".gitmodules")) // one that cannot be read declares nothing

		for line := range strings.Lines(text.Decode(data)) {
			key, value, _ := strings.Cut(line, "=")
			declared := path.Join(folder, strings.Trim(value, "\" \t\r\n"))
			if strings.TrimSpace(key) == "path" && declared == name {
				return true
			}
		}
	}
	return false
}
