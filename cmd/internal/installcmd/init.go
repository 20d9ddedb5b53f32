package installcmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/agent"
)

func newInitCmd(a *app.App) *cobra.Command {
	var agents []string
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Create shelf.toml",
		Example: "  shelf init --registry registry.example.com/acme --agent claude-code,cursor",
		RunE: func(cmd *cobra.Command, _ []string) error {
			project, err := a.Project()
			if err != nil {
				return err
			}

			path, err := project.Init(cmd.Context(), agents)
			if err != nil {
				return err
			}

			result := struct {
				Path string `json:"path"`
			}{path}
			return a.Print(result, func(p *app.Page) { p.Line("Created %s", path) })
		},
	}

	cmdutil.RegistryFlag(a, cmd)
	cmd.Flags().StringSliceVar(&agents, "agent", nil, "`AGENT`s or folders to install for (default claude-code,codex)")
	complete.Flag(a, cmd, "agent", offerAgents)
	cmdutil.GlobalFlag(a, cmd)
	return cmd
}

func offerAgents(*app.App, []string) (offers []complete.Offer) {
	for _, known := range agent.All() {
		offers = append(offers, complete.Offer{Word: known.ID, About: known.Name})
	}
	return offers
}
