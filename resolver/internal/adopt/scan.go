package adopt

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/skill"
)

// Managed lists the folders that shelf installs listed skills into.
func Managed(layout *install.Layout) []string {
	dirs := []string{layout.Listed}
	for _, mirror := range layout.Mirrors {
		dirs = append(dirs, mirror.Dir)
	}
	return dirs
}

// AgentDirs lists the folders that any agent reads, the [Managed] ones first.
func AgentDirs(layout *install.Layout) []string {
	dirs := Managed(layout)
	for _, known := range agent.All() {
		read := known.Project
		if layout.User {
			read = known.User
		}

		for _, name := range read {
			dir := filepath.Join(layout.Root, name)
			if layout.User {
				dir = known.InHome(layout.Root, name)
			}
			if dir, err := layout.Resolve(dir); err == nil && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}

	return dirs
}

// Scan lists, by name, the paths of the skills in [AgentDirs].
func Scan(layout *install.Layout) map[string][]string {
	found := map[string][]string{}
	for _, dir := range AgentDirs(layout) {
		entries, _ := os.ReadDir(dir) // most are not there
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			isSkill := fsx.Exists(filepath.Join(path, skill.FileName)) || fsx.Exists(filepath.Join(path, "skill.md"))
			if isSkill && !strings.HasPrefix(entry.Name(), ".") {
				found[entry.Name()] = append(found[entry.Name()], path)
			}
		}
	}
	return found
}

// Read returns a folder's files. whole is false if it also holds links or a repository.
func Read(dir string) (files []skill.File, whole bool, err error) {
	listing, err := edits.List(dir)
	if err != nil {
		return nil, false, err
	}

	files, err = listing.Read()
	return files, len(listing.Extras) == 0, err
}

// Same reports whether spare holds exactly the files of dir, and nothing else.
func Same(dir, spare string) bool {
	files, _, err := Read(dir)
	others, whole, otherErr := Read(spare)
	return err == nil && otherErr == nil && whole && skill.Hash(files) == skill.Hash(others)
}

// Spares lists what stands where shelf would put the skill in dir: links to
// it, and exact copies. Anything else there is an error.
func Spares(layout *install.Layout, name, dir string) (links, copies []string, err error) {
	for _, managed := range Managed(layout) {
		path := filepath.Join(managed, name)
		listing, err := edits.List(path)
		if err != nil {
			return nil, nil, err
		}

		switch target, _ := fsx.Resolve(path); {
		case path == dir || !listing.Exists() || listing.Empty():
		case target == dir || (listing.Link != "" && target == layout.Home(name, false)):
			links = append(links, path)
		case listing.Mode.IsDir() && Same(dir, path):
			copies = append(copies, path)
		default:
			return nil, nil, fmt.Errorf("%s and %s differ; keep one, or rename the other", layout.Rel(dir), layout.Rel(path))
		}
	}
	return links, copies, nil
}
