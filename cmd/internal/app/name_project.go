package app

import (
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// nameProject says which project a command works on, where that could surprise.
func (a *App) nameProject(root string) {
	if a.Global {
		return
	}

	here, err := fsx.Resolve(".")
	inSubfolder := err == nil && here != root
	if a.Changing && inSubfolder {
		a.Note("Using the project in %s", text.Line(root))
	}

	dirs, err := home.Find()
	manifest := filepath.Join(root, "shelf.toml")
	if err == nil && dirs.IsHome(root) && fsx.Exists(manifest) {
		a.Warn("%s is not read, because your home folder is not a project; your own skills take --global", text.Line(manifest))
	}
}
