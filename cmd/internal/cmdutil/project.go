package cmdutil

import (
	"strings"

	"github.com/spf13/cobra"
)

// ChangesProject reports whether cmd can write to the project that it finds.
// init is not one of them, since it writes where it is run.
func ChangesProject(cmd *cobra.Command) bool {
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
