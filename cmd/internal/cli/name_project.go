package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// changesProject reports whether cmd can write to the project that it finds.
// init is not one of them, since it writes where it is run.
func changesProject(cmd *cobra.Command) bool {
	switch strings.TrimPrefix(cmd.CommandPath(), "shelf ") {
	case "add", "install", "update", "remove", "import", "shelve", "unshelve",
		"setup", "edit", "distill", "rollback", "review", "review accept",
		"memory add", "memory edit", "memory rm", "memory import",
		"notes new", "notes add", "notes start", "notes done", "notes block", "notes archive":
		return true
	case "index":
		return cmd.Flags().Changed("write")
	}
	return false
}

// nameProject says which project a command works on, where that could surprise.
func (a *app) nameProject(root string) {
	if a.global {
		return
	}

	here, err := fsx.Resolve(".")
	if err == nil && a.changing && here != root {
		a.note("Using the project in %s", text.Line(root))
	}

	dirs, err := home.Find()
	manifest := filepath.Join(root, "shelf.toml")
	if err == nil && dirs.IsHome(root) && fsx.Exists(manifest) {
		a.warn("%s is not read, because your home folder is not a project; your own skills take --global", text.Line(manifest))
	}
}
