package cmdutil

import (
	"github.com/spf13/cobra"
)

// changesProjectKey is the annotation that ChangesProject sets. Its value is the
// flag that the change depends on, or empty.
const changesProjectKey = "shelf/changes-project"

// ChangesProject declares that cmd can write to the project that it finds.
// Such a command names the project when it is run from a folder beneath it.
func ChangesProject(cmd *cobra.Command) { ChangesProjectWith(cmd, "") }

// ChangesProjectWith is like ChangesProject, for a command that writes only when flag is given.
func ChangesProjectWith(cmd *cobra.Command, flag string) {
	if cmd.Annotations == nil {
		cmd.Annotations = map[string]string{}
	}
	cmd.Annotations[changesProjectKey] = flag
}

// MayChangeProject reports whether cmd, with its parsed flags, can write to the project.
func MayChangeProject(cmd *cobra.Command) bool {
	flag, declared := cmd.Annotations[changesProjectKey]
	if flag != "" {
		return cmd.Flags().Changed(flag)
	}
	return declared
}
