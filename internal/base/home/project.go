package home

import (
	"os"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// IsHome reports whether dir is the home folder itself, however either is spelled.
func (d Dirs) IsHome(dir string) bool {
	user, err := os.Stat(d.User)
	if err != nil {
		return false
	}

	info, err := os.Stat(dir)
	return err == nil && os.SameFile(user, info)
}

// RefuseHome fails if root is the home folder. That is never a project, because
// agents read what is in it in every project.
func (d Dirs) RefuseHome(root string) error {
	if !d.IsHome(root) {
		return nil
	}
	return fault.New(fault.HomeFolder, "%s is your home folder, which is not a project", root).
		WithHint("run this in a project's folder\nfor every project, add skills with --global, and memories with --type user")
}
