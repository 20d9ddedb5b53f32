package cli

import "github.com/spf13/cobra"

func newInitCmd(a *app) *cobra.Command {
	var agents []string
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Create shelf.toml",
		Example: "  shelf init --registry registry.example.com/acme --agent claude-code,cursor",
		RunE: func(cmd *cobra.Command, _ []string) error {
			project, err := a.project()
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
			return a.print(result, func(p *page) { p.line("Created %s", path) })
		},
	}

	cmd.Flags().StringVar(&a.registry, "registry", "", "where bare names live: `HOST/NAMESPACE` or a folder")
	cmd.Flags().StringSliceVar(&agents, "agent", nil, "`AGENT`s or folders to install for (default claude-code,codex)")
	a.completeFlag(cmd, "agent", offerAgents)
	a.globalFlag(cmd)
	return cmd
}
