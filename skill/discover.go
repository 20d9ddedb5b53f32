package skill

import (
	"cmp"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// Found is a skill or a set in a [Tree]. Its Body is not kept.
type Found struct {
	*Skill
	Dir    string // "." for the tree's root
	Nested bool   // it lies inside another skill, other than one at the root
	// DuplicateOf is the Dir of a skill with the same name that is preferred: one
	// that is not nested, then not withheld, then not in a dot folder, then nearest
	// the root, then under skills/, then in a folder of its name, then first in order.
	DuplicateOf string
	// Withheld says why the skill is not meant for those who take the whole tree:
	// it is Internal or, beside other skills, lies among tests or in an agent's folder.
	Withheld string
	Err      error // why it cannot be read; only Folder is then set
}

// Skills lists the tree's skills, sorted by Dir. Those that are no duplicates
// have different Folders, even where case is ignored. An empty submodule in a
// folder named skills is listed too, with an Err.
func (t *Tree) Skills() []Found {
	var found []Found
	var folders []*node
	t.walkSkills(t.root, false, map[*node]bool{}, func(folder *node, nested bool) {
		found = append(found, Found{Dir: folder.Path, Nested: nested})
		folders = append(folders, folder)
	})

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, folder := range folders {
		group.Go(func() error {
			found[i].Skill, found[i].Err = t.head(folder)
			if found[i].Err != nil {
				found[i].Skill = &Skill{Folder: folderFor("", t.folderName(folder)), isSet: t.document(folder) == nil}
			}
			return nil
		})
	}

	_ = group.Wait() // each error is kept with its skill
	markWithheld(found)
	resolveNames(found)
	found = append(found, t.missingSkills(t.root)...)
	slices.SortFunc(found, func(a, b Found) int { return strings.Compare(a.Dir, b.Dir) })
	return found
}

// walkSkills visits each skill's folder, outermost first. A SKILL.md that an
// outer skill's own links to is that skill's document, not another skill.
func (t *Tree) walkSkills(folder *node, nested bool, linked map[*node]bool, visit func(*node, bool)) {
	if document := t.document(folder); document != nil && !linked[document] && !t.isPlainPage(folder, nested) {
		visit(folder, nested)
		nested = nested || folder != t.root
		if folder == t.root || strings.HasPrefix(document.Path, folder.Path+"/") {
			linked[document] = true
		}
	} else if !nested && t.setManifest(folder) != nil {
		visit(folder, false)
	}

	for _, child := range folder.children {
		if child.children != nil {
			t.walkSkills(child, nested, linked, visit)
		}
	}
}

// isPlainPage reports whether a folder's skill.md, spelled in another case, is only a
// page of the enclosing skill: it has no description, and is not in a skills folder.
func (t *Tree) isPlainPage(folder *node, nested bool) bool {
	inside := nested || (folder != t.root && t.document(t.root) != nil)
	if !inside || folder.children[FileName] != nil || path.Base(path.Dir(folder.Path)) == "skills" {
		return false
	}

	s, err := t.head(folder)
	return err != nil || s.Description == ""
}

func (t *Tree) head(folder *node) (*Skill, error) {
	if manifest := t.setManifest(folder); manifest != nil {
		return parseSet(manifest, t.folderName(folder))
	}

	data, err := readSmall(t.document(folder))
	if err != nil {
		return nil, err
	}

	s, err := Parse(data, t.folderName(folder))
	if err != nil {
		return nil, err
	}

	// Clone the substring, so that the whole document can be freed.
	s.Body, s.Lead = "", strings.Clone(s.Lead)
	return s, nil
}

func readSmall(file *node) ([]byte, error) {
	if file.Size > MaxDocumentSize {
		return nil, overLimit("%s is larger than the limit of %s", file.Path, fsx.Size(MaxDocumentSize))
	}
	return file.Read()
}

// resolveNames marks duplicates, and gives each distinct name a folder of its own.
func resolveNames(found []Found) {
	slices.SortFunc(found, comparePreference)
	byName := map[string]*Found{}
	taken := map[string]bool{}

	// A name that is its own folder gets it before one that was derived.
	var own, derived []*Found
	for i := range found {
		if f := &found[i]; f.Name == "" || f.Name == f.Folder {
			own = append(own, f)
		} else {
			derived = append(derived, f)
		}
	}

	for _, f := range append(own, derived...) {
		name := cmp.Or(f.Name, f.Folder)
		if first := byName[name]; first != nil {
			f.DuplicateOf, f.Folder = first.Dir, first.Folder
			continue
		}

		if taken[fold(f.Folder)] {
			f.Folder = withNameHash(f.Folder, name)
		}

		byName[name], taken[fold(f.Folder)] = f, true
	}
}

func comparePreference(a, b Found) int {
	rank := func(f Found) []int {
		later := func(condition bool) int {
			if condition {
				return 1
			}
			return 0
		}
		return []int{
			later(f.Nested),
			later(f.Withheld != ""),
			later(f.Dir != "." && strings.Contains("/"+f.Dir, "/.")),
			strings.Count(f.Dir, "/"),
			later(!strings.HasPrefix(f.Dir, "skills/")),
			later(path.Base(f.Dir) != f.Name),
		}
	}
	return cmp.Or(slices.Compare(rank(a), rank(b)), strings.Compare(a.Dir, b.Dir))
}
