package contextcmd

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/connect/mcp"
)

func newMCPCmd(a *app.App, version func() string) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp",
		Hidden:  true, // agents run it, once setup has connected them
		Short:   "Serve skills to an agent over MCP, on stdin and stdout",
		Example: `  shelf mcp   # an agent runs this; shelf setup AGENT arranges it`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			a.Reported = true // only the protocol may write to stdout

			dir := os.Getenv("CLAUDE_PROJECT_DIR")
			if dir != "" && !cmd.Flags().Changed("directory") {
				if err := os.Chdir(dir); err != nil {
					return err
				}
			}

			project, err := a.Project()
			if err != nil {
				return err
			}

			ix, err := a.Index()
			if err != nil {
				return err
			}
			return mcp.Serve(cmd.Context(), project, ix, a.OwnIndex(), version())
		},
	}

	cmdutil.GlobalFlag(a, cmd)
	return cmd
}
