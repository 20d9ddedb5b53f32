package skill

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// Load reads the skill in the tree's folder dir. It owns everything beneath it,
// except litter, what its .skillignore names, private files and, at the root,
// other skills. Private are credential files, an agent's own files and, on disk,
// what git ignores. A link is read as what it points to, if that is inside the tree.
func (t *Tree) Load(dir string) (*Bundle, error) { return t.loadFolder(dir, false) }

// LoadAsIs is [Tree.Load] with the private files kept. It never runs git.
func (t *Tree) LoadAsIs(dir string) (*Bundle, error) { return t.loadFolder(dir, true) }

func (t *Tree) loadFolder(dir string, asIs bool) (*Bundle, error) {
	folder := t.resolve(dir)

	// A set is its manifest and its keys alone: its folder may also hold its members, or be a project.
	if manifest := t.setManifest(folder); manifest != nil {
		return NewBundle(t.setFiles(folder, manifest), t.folderName(folder))
	}

	if folder == nil || t.document(folder) == nil {
		return nil, cmp.Or(t.missingSkill(folder), noSkill(path.Join(t.name, dir)))
	}

	if document := t.document(folder); document.Size > MaxDocumentSize {
		_, err := readSmall(document)
		return nil, err
	}

	c := collector{tree: t, folder: folder, asIs: asIs, others: map[*node]bool{}}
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
	return c.load()
}

// A collector picks a skill's files, and checks the limits before any is read.
type collector struct {
	tree   *Tree
	folder *node
	asIs   bool
	rules  ignoreRules
	others map[*node]bool

	files    []File
	sources  []*node
	size     int64
	visits   int
	leftOut  []LeftOut
	problems []Problem
}

func (c *collector) load() (*Bundle, error) {
	private, err := c.privacy()
	if err != nil {
		return nil, err
	}
	if err := c.collect(c.folder, "", nil, private); err != nil {
		return nil, err
	}

	for i, source := range c.sources {
		file := &c.files[i]
		if file.Data, err = source.Read(); err != nil {
			return nil, fmt.Errorf("reading %s: %w", source.Path, err)
		}
		if c.tree.noModes && !c.asIs {
			file.Exec = bytes.HasPrefix(file.Data, []byte("#!"))
		}
	}

	bundle, err := NewBundle(c.files, c.tree.folderName(c.folder))
	if err != nil {
		return nil, err
	}

	bundle.LeftOut = c.leftOut
	bundle.Problems = append(bundle.Problems, c.problems...)
	return bundle, nil
}

func (c *collector) privacy() (privacy, error) {
	if c.asIs {
		return privacy{}, nil
	}

	private := privacy{credentials: true, agentFiles: true}
	if c.tree.checkout == nil {
		return private, nil
	}

	// If git ignores the whole skill, applying its rules would leave no file, so skip
	// them.
	whole, err := c.tree.checkout.ignoresWhole(c.folder.Path)
	private.gitIgnored = !whole
	return private, err
}

func (c *collector) collect(folder *node, prefix string, above []*node, private privacy) error {
	if len(above) > MaxDepth && folder.hasFiles() {
		return overLimit("%s is deeper than the limit of %d folders", prefix, MaxDepth)
	}

	above = append(above, folder)
	for _, name := range folder.names() {
		// Links to folders that hold more links can multiply the visits without adding a file.
		c.visits++
		if c.visits > MaxFiles*MaxDepth {
			return checkTotals(c.visits, 0)
		}
		if err := c.visit(prefix+name, folder.children[name], above, private); err != nil {
			return err
		}
	}

	return nil
}

// visit takes or leaves out one entry, whose path in the skill is name.
func (c *collector) visit(name string, entry *node, above []*node, private privacy) error {
	target := entry
	if entry.Link != "" && !fsx.Litter(path.Base(name)) {
		target = c.tree.resolve(entry.Path)
	}

	if reason := c.exclusionReason(name, target, above); reason != "" {
		c.leaveOut(name, reason)
		if reason != ReasonLink {
			return nil
		}
		return c.checkSubmodule(name, c.tree.lastReachable(entry.Path))
	}

	reason, err := c.privateReason(name, entry, target, private)
	if err != nil {
		return err
	}

	isFolder := target.children != nil
	switch {
	case reason == "":
	case c.rules.reincludes(name, isFolder):
		private = private.without(reason)
	case isFolder && c.rules.mayReincludeFrom(name):
		return c.collectReincluded(target, name, reason, above, private)
	default:
		c.leaveOut(name, reason)
		return nil
	}

	if err := c.checkSubmodule(name, target); err != nil {
		return err
	}
	if isFolder {
		return c.collect(target, name+"/", above, private)
	}
	if target.Submodule {
		return nil
	}

	c.files = append(c.files, File{Path: name, Exec: target.Exec})
	c.sources = append(c.sources, target)
	c.size += target.Size
	return checkTotals(len(c.files), c.size)
}

// collectReincluded takes from a private folder only what a "!" rule in .skillignore
// asks for.
func (c *collector) collectReincluded(folder *node, name, reason string, above []*node, private privacy) error {
	files, leftOut := len(c.files), len(c.leftOut)

	private.whole = reason
	if err := c.collect(folder, name+"/", above, private); err != nil {
		return err
	}

	if len(c.files) == files {
		c.leftOut = c.leftOut[:leftOut]
		c.leaveOut(name, reason)
	}
	return nil
}

func (c *collector) checkSubmodule(name string, target *node) error {
	empty, err := c.isEmptySubmodule(target)
	if empty {
		c.problems = append(c.problems, submoduleProblem(name))
	}
	return err
}

func (c *collector) leaveOut(name, reason string) {
	c.leftOut = append(c.leftOut, LeftOut{Path: name, Reason: reason})
}

// Reasons why something is [LeftOut].
const (
	ReasonLitter      = "version control or cache"
	ReasonIgnored     = "in " + ignoreFile
	ReasonGitIgnored  = "ignored by git"
	ReasonCredentials = "a credential file"
	ReasonPrivate     = "private to an agent or to shelf"
	ReasonOtherSkill  = "another skill"
	ReasonLink        = "a link that leads outside the source, or nowhere"
	ReasonLoop        = "a link to a folder above it"
	ReasonSpecial     = "not a regular file"
)

// exclusionReason returns why an entry is left out, or "". A "!" rule in .skillignore
// cannot override these reasons.
func (c *collector) exclusionReason(name string, child *node, above []*node) string {
	isFolder := child != nil && (child.children != nil || child.Submodule)
	switch {
	case fsx.Litter(path.Base(name)):
		return ReasonLitter
	case !strings.EqualFold(name, FileName) && c.rules.ignore(name, isFolder):
		return ReasonIgnored
	case child == nil:
		return ReasonLink
	case child == c.tree.root || slices.Contains(above, child) || strings.HasPrefix(above[0].Path, child.Path+"/"):
		return ReasonLoop
	case c.others[child]:
		return ReasonOtherSkill
	case !isFolder && child.Read == nil:
		return ReasonSpecial
	}

	return ""
}
