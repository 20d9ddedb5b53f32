package skill

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/fsx"
)

// Load reads the skill in the tree's folder dir. It owns everything beneath it,
// except litter, what its .skillignore names and, at the root, other skills. A
// link is read as what it points to, if that is inside the tree.
func (t *Tree) Load(dir string) (*Bundle, error) {
	folder := t.resolve(dir)
	if folder == nil || t.document(folder) == nil {
		return nil, noSkill(path.Join(t.name, dir))
	}
	if document := t.document(folder); document.Size > MaxDocumentSize {
		_, err := readSmall(document)
		return nil, err
	}
	c := collector{tree: t, others: map[*node]bool{}}
	rules, _, err := t.ReadFile(path.Join(folder.Path, ignoreFile))
	if err != nil {
		return nil, err
	}
	if c.rules, err = parseIgnore(rules); err != nil {
		return nil, err
	}
	if folder == t.root {
		t.walkSkills(folder, false, map[*node]bool{}, func(other *node, _ bool) { c.others[other] = true })
	}
	return t.load(&c, folder)
}

func (t *Tree) load(c *collector, folder *node) (*Bundle, error) {
	err := c.collect(folder, "", nil)
	if err != nil {
		return nil, err
	}
	for i, source := range c.sources {
		if c.files[i].Data, err = source.Read(); err != nil {
			return nil, fmt.Errorf("reading %s: %w", source.Path, err)
		}
	}
	bundle, err := NewBundle(c.files, t.folderName(folder))
	if err != nil {
		return nil, err
	}
	bundle.LeftOut = c.leftOut
	return bundle, nil
}

// A collector picks a skill's files, and checks the limits before any is read.
type collector struct {
	tree   *Tree
	rules  ignoreRules
	others map[*node]bool

	files   []File
	sources []*node
	size    int64
	visits  int
	leftOut []LeftOut
}

func (c *collector) collect(folder *node, prefix string, above []*node) error {
	if len(above) > MaxDepth {
		return overLimit("%s is deeper than the limit of %d folders", prefix, MaxDepth)
	}
	above = append(above, folder)
	for _, name := range folder.names() {
		// Links to folders of links multiply without adding a file.
		if c.visits++; c.visits > MaxFiles*MaxDepth {
			return checkTotals(c.visits, 0)
		}
		child := folder.children[name]
		if child.Link != "" && !fsx.Litter(name) {
			child = c.tree.resolve(child.Path)
		}
		name = prefix + name
		var err error
		if reason := c.whyNot(name, child, above); reason != "" {
			c.leftOut = append(c.leftOut, LeftOut{Path: name, Reason: reason})
		} else if child.children != nil {
			err = c.collect(child, name+"/", above)
		} else {
			c.files = append(c.files, File{Path: name, Exec: child.Exec})
			c.sources = append(c.sources, child)
			c.size += child.Size
			err = checkTotals(len(c.files), c.size)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Reasons why something is [LeftOut].
const (
	ReasonLitter     = "version control or cache"
	ReasonIgnored    = "in " + ignoreFile
	ReasonOtherSkill = "another skill"
	ReasonLink       = "a link that leads outside the source, or nowhere"
	ReasonLoop       = "a link to a folder above it"
	ReasonSpecial    = "not a regular file"
)

func (c *collector) whyNot(name string, child *node, above []*node) string {
	switch {
	case fsx.Litter(path.Base(name)):
		return ReasonLitter
	case !strings.EqualFold(name, FileName) && c.rules.ignore(name, child != nil && child.children != nil):
		return ReasonIgnored
	case child == nil:
		return ReasonLink
	case child == c.tree.root || slices.Contains(above, child) || strings.HasPrefix(above[0].Path, child.Path+"/"):
		return ReasonLoop
	case c.others[child]:
		return ReasonOtherSkill
	case child.children == nil && child.Read == nil:
		return ReasonSpecial
	}
	return ""
}
