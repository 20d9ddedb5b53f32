package skill

import (
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/fsx"
)

// An Entry is a file or a link in a [Tree].
type Entry struct {
	Path string // slash-separated, relative to the tree
	Size int64
	Exec bool
	Link string // a symbolic link's target
	// Read returns a file's bytes, and is safe for concurrent use. An entry with
	// neither Read nor Link, such as a socket or a submodule, is left out and named.
	Read func() ([]byte, error)
}

// A Tree is a source of any number of skills: a folder, an archive or a
// commit. Files are read only when needed. It is safe for concurrent use.
type Tree struct {
	name string
	root *node
}

type node struct {
	Entry
	children map[string]*node // nil unless a folder
}

// NewTree arranges entries. name is what a skill at its root is called if it
// has no name of its own.
func NewTree(name string, entries []Entry) (*Tree, error) {
	tree := &Tree{name: name, root: &node{Entry: Entry{Path: "."}, children: map[string]*node{}}}
	for _, entry := range entries {
		if err := tree.insert(entry); err != nil {
			return nil, err
		}
	}
	return tree, nil
}

func (t *Tree) insert(entry Entry) error {
	at, end := t.root, 0
	for segment := range strings.SplitSeq(entry.Path, "/") {
		if segment == "" || segment == "." || segment == ".." {
			return checkPath(entry.Path)
		}
		end += len(segment)
		child := at.children[segment]
		last := end == len(entry.Path)
		switch {
		case fsx.Litter(segment): // kept only to be named
			at.children[segment] = &node{Entry: Entry{Path: entry.Path[:end]}}
			return nil
		case child != nil && (last || child.children == nil):
			return twice(child.Path)
		case last:
			child = &node{Entry: entry}
		case child == nil:
			child = &node{Entry: Entry{Path: entry.Path[:end]}, children: map[string]*node{}}
		}
		at.children[segment] = child
		at = child
		end++
	}
	return nil
}

// ReadFile reads a file of at most [MaxDocumentSize] bytes. ok is false if
// the tree has no such file.
func (t *Tree) ReadFile(name string) (data []byte, ok bool, err error) {
	file := t.resolve(name)
	if file == nil || file.Read == nil {
		return nil, false, nil
	}
	data, err = readSmall(file)
	return data, true, err
}

// resolve follows a path and the links in it, and returns nil if it leads
// nowhere or out of the tree.
func (t *Tree) resolve(name string) *node {
	const maxHops = 40
	trail := []*node{t.root}
	pending := strings.Split(name, "/")
	for hops := 0; len(pending) > 0; {
		segment := pending[0]
		pending = pending[1:]
		child := trail[len(trail)-1].children[segment]
		switch {
		case segment == "" || segment == ".":
		case segment == ".." && len(trail) > 1:
			trail = trail[:len(trail)-1]
		case child == nil || path.IsAbs(child.Link) || hops > maxHops:
			return nil
		case child.Link != "":
			hops++
			pending = append(strings.Split(child.Link, "/"), pending...)
		default:
			trail = append(trail, child)
		}
	}
	return trail[len(trail)-1]
}

// document returns the file that a folder's SKILL.md, in any case, leads to.
func (t *Tree) document(folder *node) *node {
	file := folder.children[FileName]
	if file == nil {
		for name, child := range folder.children {
			if strings.EqualFold(name, FileName) && (file == nil || child.Path < file.Path) {
				file = child
			}
		}
	}
	if file != nil && file.Link != "" {
		file = t.resolve(file.Path)
	}
	if file == nil || file.Read == nil {
		return nil
	}
	return file
}

func (n *node) names() []string {
	names := make([]string, 0, len(n.children))
	for name := range n.children {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func (t *Tree) folderName(folder *node) string {
	if folder == t.root {
		return t.name
	}
	return path.Base(folder.Path)
}
