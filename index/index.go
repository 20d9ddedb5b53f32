// Package index decides what reaches an agent's context window: a line for each
// skill, a body when the skill is used, and other files on demand.
//
// Start with [Open]. [Index.Scan] lists a project's skills, [Listing] writes
// them for a prompt, [Index.Find] picks one to read, and [Measure] says what a
// skill costs.
//
// Everything comes from the skills on disk: no manifest, no network. Scanning
// reads frontmatter only, and only counting loads the vocabulary. A project is
// untrusted, so no link is followed out of it.
package index

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

// An Index is the skill folders of a project or of a user. It holds no state,
// so it follows edits and is safe for concurrent use.
type Index struct {
	root   string   // absolute, with its links resolved
	places []string // the folders that hold skills, most preferred first
	user   bool     // the user's own links may lead anywhere
	others []*Index // those whose shelved skills are to be found too
}

// An Entry is one skill of an [Index].
type Entry struct {
	Name        string `json:"name"`        // its folder's, which [Index.Find] takes
	Description string `json:"description"` // or the body's first line, for want of one
	Path        string `json:"path"`        // of SKILL.md, absolute
	Dir         string `json:"dir"`         // absolute
	Shelved     bool   `json:"shelved"`

	Head *skill.Skill `json:"-"` // the frontmatter, without a Body

	realDir, realPath string // Dir and Path with their links resolved
}

// Open sees a project's listed and shelved skills, and hand-made ones in any
// agent's folder.
func Open(root string) (*Index, error) { return open(root, false) }

// OpenUser is [Open] for the skills in a user's home folder.
func OpenUser(home string) (*Index, error) { return open(home, true) }

// WithShelvedOf returns an Index whose Search, Suggest and Find also see the
// shelved skills of user, which may be nil or a project's. Calls add up. Of
// two skills with one name, that of ix wins, and then that of the earlier call.
func (ix *Index) WithShelvedOf(user *Index) *Index {
	both := *ix
	if user != nil {
		both.others = append(slices.Clip(ix.others), user)
	}
	return &both
}

func open(root string, user bool) (*Index, error) {
	root, err := fsx.Resolve(root)
	if err != nil {
		return nil, err
	}

	ix := &Index{root: root, user: user, places: []string{filepath.Join(root, agent.Listed)}}
	for _, a := range agent.All() {
		folders := a.Project
		if user {
			folders = a.User
		}

		for _, folder := range folders {
			place := filepath.Join(root, folder)
			if user {
				place = a.InHome(root, folder)
			}
			if !slices.Contains(ix.places, place) {
				ix.places = append(ix.places, place)
			}
		}
	}

	ix.places = append(ix.places, ix.shelf())
	return ix, nil
}

func (ix *Index) shelf() string {
	if ix.user { // beside the listed ones, wherever the user has linked those
		return filepath.Join(ix.root, filepath.Dir(agent.Listed), agent.Shelved)
	}
	return filepath.Join(ix.root, agent.Shelved)
}

// relative spells a path from the root, if it lies beneath it.
func (ix *Index) relative(path string) string {
	if rel, err := filepath.Rel(ix.root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

// follow resolves the links in path, and refuses those that leave a project.
func (ix *Index) follow(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil && !ix.user && !owns(ix.root, resolved) {
		return "", fault.New(fault.UnsafePath, "%s is a link to something that is not among the project's files", ix.relative(path)).
			WithHint("if you trust the skill, copy it in with: shelf add FOLDER")
	}
	return resolved, err
}

// owns reports whether path lies in dir, and not in version control's files.
func owns(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel) &&
		!slices.ContainsFunc(strings.Split(filepath.ToSlash(rel), "/"), func(name string) bool { return strings.EqualFold(name, ".git") })
}

// A folder is a skill's, or holds skills.
type folder struct {
	path, resolved string
	shelved        bool
}

var errNoSkill = errors.New("not a skill's folder")

// read reads the frontmatter of the skill in dir, or fails with errNoSkill.
func (ix *Index) read(dir folder) (Entry, error) {
	name, mode, err := document(dir.resolved)
	if err != nil {
		return Entry{}, err
	}

	entry := Entry{
		Name: filepath.Base(dir.path), Dir: dir.path, Path: filepath.Join(dir.path, name), Shelved: dir.shelved,
		realDir: dir.resolved, realPath: filepath.Join(dir.resolved, name),
	}

	if mode&fs.ModeSymlink != 0 {
		if entry.realPath, err = ix.follow(entry.Path); err != nil {
			return Entry{}, err
		}
		// Otherwise a link could pass off the project's .env as a body.
		if !ix.user && !owns(dir.resolved, entry.realPath) && !strings.EqualFold(filepath.Base(entry.realPath), skill.FileName) {
			return Entry{}, fault.New(fault.UnsafePath, "%s is a link to a file outside the skill", ix.relative(entry.Path)).
				WithHint("replace the link with a copy of the file")
		}
	}

	if entry.Head, err = skill.ReadHead(entry.realPath); err != nil {
		return Entry{}, err
	}

	entry.Description = describe(entry.Head)
	return entry, nil
}

// document finds SKILL.md in dir, however its case is spelled.
func document(dir string) (string, fs.FileMode, error) {
	if info, err := os.Lstat(filepath.Join(dir, skill.FileName)); err == nil {
		return skill.FileName, info.Mode(), nil
	}
	if !isDir(dir) {
		return "", 0, errNoSkill
	}

	children, err := os.ReadDir(dir)
	if err != nil {
		return "", 0, err
	}

	for _, child := range children {
		if strings.EqualFold(child.Name(), skill.FileName) {
			return child.Name(), child.Type(), nil
		}
	}
	return "", 0, errNoSkill
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
