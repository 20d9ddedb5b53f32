package cli

import "github.com/spf13/cobra"

func addCommands(root *cobra.Command, a *app) {
	cobra.EnableCommandSorting = false
	group := func(title string, commands []*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}

	group("Install", []*cobra.Command{
		newInitCmd(a),
		newAddCmd(a),
		newInstallCmd(a),
		newUpdateCmd(a),
		newRemoveCmd(a),
		newListCmd(a),
		newOutdatedCmd(a),
		newWhyCmd(a),
		newDiffCmd(a),
		newInfoCmd(a),
		newCacheCmd(a),
		newImportCmd(a),
	})

	group("Publish", []*cobra.Command{
		newNewCmd(a),
		newLintCmd(a),
		newPublishCmd(a),
		newYankCmd(a),
		newLoginCmd(a),
		newLogoutCmd(a),
		newKeygenCmd(a),
		newServeCmd(a),
		newTokenCmd(a),
	})

	group("Context", []*cobra.Command{
		newIndexCmd(a),
		newLoadCmd(a),
		newSearchCmd(a),
		newAuditCmd(a),
		newShelveCmd(a),
		newUnshelveCmd(a),
		newEditCmd(a),
		newSetupCmd(a),
		newMCPCmd(a),
		newHookCmd(a),
	})

	group("Learn", []*cobra.Command{
		newDistillCmd(a),
		newDreamCmd(a),
		newReviewCmd(a),
		newNotesCmd(a),
		newMemoryCmd(a),
		newHistoryCmd(a),
		newRollbackCmd(a),
	})

	help := newHelpCmd()
	root.SetHelpCommand(help)
	group("Shell", []*cobra.Command{newCompletionCmd(a), help})
}
