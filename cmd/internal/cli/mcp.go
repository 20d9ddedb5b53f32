package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/connect/mcp"
)

func newMCPCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve skills to an agent over MCP, on stdin and stdout",
		Example: `  shelf mcp   # an agent runs this; shelf setup AGENT arranges it`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			a.reported = true // stdout is the protocol's alone
			if dir := os.Getenv("CLAUDE_PROJECT_DIR"); dir != "" && !cmd.Flags().Changed("directory") {
				if err := os.Chdir(dir); err != nil {
					return err
				}
			}

			project, err := a.project()
			if err != nil {
				return err
			}

			ix, err := a.index()
			if err != nil {
				return err
			}
			return mcp.Serve(cmd.Context(), project, ix, buildVersion())
		},
	}

	a.globalFlag(cmd)
	return cmd
}
