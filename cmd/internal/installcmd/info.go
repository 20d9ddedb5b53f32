package installcmd

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newInfoCmd(a *app.App) *cobra.Command {
	var skills []string
	cmd := &cobra.Command{
		Use:        "info SOURCE|NAME",
		Short:      "Describe a skill and its cost, installed or not",
		SuggestFor: []string{"show", "inspect"},
		Example: `  shelf info release-notes
  shelf info ./skills/review --json`,
		ValidArgsFunction: complete.NameOrPath(a, complete.Skills),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := a.Project()
			if err != nil {
				return err
			}

			info, err := project.Info(cmd.Context(), args[0], skills)
			if err != nil {
				return err
			}
			if err := a.Print(info, func(p *app.Page) { printInfo(p, info) }); err != nil {
				return err
			}
			if a.JSON {
				return nil
			}

			a.WarnAll(info.Warnings)
			return nil
		},
	}

	cmd.Flags().StringArrayVar(&skills, "skill", nil, "describe the source's skill that matches `GLOB`")
	cmdutil.RegistryFlag(a, cmd)
	cmdutil.GlobalFlag(a, cmd)
	cmdutil.NetworkFlags(a, cmd)
	return cmd
}

func printInfo(p *app.Page, info *resolver.Info) {
	if len(info.Skills) > 0 {
		rows := make([][]string, len(info.Skills))
		second := "FOLDER"
		for i, choice := range info.Skills {
			if choice.Version != "" {
				second = "VERSION"
			}
			rows[i] = []string{choice.Name, cmp.Or(choice.Version, choice.Dir), app.Clip(choice.Description, 60)}
		}

		p.Table([]string{"NAME", second, "DESCRIPTION"}, rows)
		return
	}

	p.Styled(app.Bold, text.Line(info.Folder+" "+info.Version))
	p.Line("")
	if info.Description != nil {
		p.Wrapped("", *info.Description)
	}

	p.Line("")
	field := func(label string, values ...string) {
		if len(values) > 0 {
			p.Wrapped(fmt.Sprintf("%-10s", label), text.Some(values, 12))
		}
	}

	field("source", info.Source)
	field("versions", info.Versions...)
	for _, yanked := range info.Yanked {
		field("yanked", yanked.Version+": "+yanked.Reason)
	}

	field("requires", info.Requires...)
	field("tokens", fmt.Sprintf("%d always, %d on use, %d in other files", info.Tokens.Index, info.Tokens.Body, info.Tokens.Resources))
	field("files", info.Files...)
	field("scripts", info.Powers.Scripts...)
	field("on load", info.Powers.LoadCommands...)
	field("permits", info.Powers.Tools...)
	if info.Powers.Hooks || info.Powers.Plugin {
		field("hooks", "can run commands while it is in use")
	}

	var left []string
	for _, out := range info.LeftOut {
		left = append(left, out.Path+" ("+out.Reason+")")
	}

	field("left out", left...)
}
