package skill

import (
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// An Entry is a file or a link in a [Tree].
type Entry struct {
	Path string // slash-separated, relative to the tree
	Size int64
	Exec bool
	Link string // a symbolic link's target
	// Submodule marks a git submodule, whose files the tree lacks.
	Submodule bool
	// Read returns a file's bytes, and is safe for concurrent use. An entry with
	// neither Read nor Link, such as a socket, is left out and named.
	Read func() ([]byte, error)
}

// A Tree is a source of any number of skills: a folder, an archive or a
// commit. Files are read only when needed. It is safe for concurrent use.
type Tree struct {
	name string
	root *node

	checkout *checkout // nil unless it is on disk
	noModes  bool      // it is on a disk that has no executable bit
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

// addFolder records a folder that may be empty, and so may be a submodule.
func (t *Tree) addFolder(name string) {
	at := t.root
	for segment := range strings.SplitSeq(name, "/") {
		if at.children == nil || fsx.Litter(segment) {
			return
		}
		if at.children[segment] == nil {
			at.children[segment] = &node{Entry: Entry{Path: path.Join(at.Path, segment)}, children: map[string]*node{}}
		}
		at = at.children[segment]
	}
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

// Files lists the files and links at or beneath a path, without reading them.
func (t *Tree) Files(name string) []string {
	if start := t.resolve(name); start != nil {
		return start.appendFiles(nil)
	}
	return nil
}

func (n *node) appendFiles(files []string) []string {
	if n.Read != nil || n.Link != "" {
		return append(files, n.Path)
	}

	for _, name := range n.names() {
		files = n.children[name].appendFiles(files)
	}
	return files
}

// resolve follows a path and the links in it, and returns nil if it leads
// nowhere or out of the tree.
func (t *Tree) resolve(name string) *node {
	if last, arrived := t.follow(name); arrived {
		return last
	}
	return nil
}

// lastReachable returns the last node on a path that leads nowhere.
func (t *Tree) lastReachable(name string) *node {
	last, _ := t.follow(name)
	return last
}

func (t *Tree) follow(name string) (last *node, arrived bool) {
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
			return trail[len(trail)-1], false
		case child.Link != "":
			hops++
			pending = append(strings.Split(child.Link, "/"), pending...)
		default:
			trail = append(trail, child)
		}
	}

	return trail[len(trail)-1], true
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

// hasFiles is false for a folder with nothing in it but empty folders.
func (n *node) hasFiles() bool {
	for _, child := range n.children {
		if child.hasFiles() {
			return true
		}
	}
	return n.children == nil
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
