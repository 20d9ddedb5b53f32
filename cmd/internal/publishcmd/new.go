package publishcmd

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/lint"
)

func newNewCmd(a *app.App) *cobra.Command {
	var description string
	cmd := &cobra.Command{
		Use:        "new NAME|PATH",
		Short:      "Start a skill",
		SuggestFor: []string{"create"},
		Long:       "Start a skill in ./NAME, or at a path whose last part is its name. Nothing is overwritten.",
		Example:    `  shelf new skills/release-notes --description "Drafts release notes. Use before tagging a release."`,
		RunE: func(_ *cobra.Command, args []string) error {
			file, err := lint.Create(args[0], description)
			if err != nil {
				return err
			}

			result := struct {
				Name string `json:"name"`
				Path string `json:"path"`
			}{filepath.Base(filepath.Dir(file)), filepath.Dir(file)}

			return a.Print(result, func(p *app.Page) {
				p.Line("Created %s", filepath.Join(args[0], filepath.Base(file)))
				p.Line("Write the steps, then run: shelf lint %s", text.ShellWord(args[0]))
			})
		},
	}

	cmd.Flags().StringVarP(&description, "description", "d", "", "what the skill does and when to use it; agents choose by this `TEXT`")
	return cmd
}
