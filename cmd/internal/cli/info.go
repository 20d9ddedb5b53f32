package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newInfoCmd(a *app) *cobra.Command {
	var skills []string
	cmd := &cobra.Command{
		Use:        "info SOURCE|NAME",
		Short:      "Describe a skill and its cost, installed or not",
		SuggestFor: []string{"show", "inspect"},
		Example: `  shelf info release-notes
  shelf info ./skills/review --json`,
		ValidArgsFunction: a.completeNameOrPath(a.offerSkills),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := a.project()
			if err != nil {
				return err
			}

			info, err := project.Info(cmd.Context(), args[0], skills)
			if err != nil {
				return err
			}
			if err := a.print(info, func(p *page) { printInfo(p, info) }); err != nil || a.json {
				return err
			}

			for _, warning := range info.Warnings {
				a.warn("%s", warning)
			}
			return nil
		},
	}

	cmd.Flags().StringArrayVar(&skills, "skill", nil, "describe the source's skill that matches `GLOB`")
	cmd.Flags().StringVar(&a.registry, "registry", "", "where bare names live: `HOST/NAMESPACE` or a folder")
	a.globalFlag(cmd)
	a.networkFlags(cmd)
	return cmd
}

func printInfo(p *page, info *resolver.Info) {
	if len(info.Skills) > 0 {
		rows := make([][]string, len(info.Skills))
		second := "FOLDER"
		for i, choice := range info.Skills {
			if choice.Version != "" {
				second = "VERSION"
			}
			rows[i] = []string{choice.Name, cmp.Or(choice.Version, choice.Dir), clip(choice.Description, 60)}
		}

		p.table([]string{"NAME", second, "DESCRIPTION"}, rows)
		return
	}

	p.styled(bold, text.Line(info.Folder+" "+info.Version))
	p.line("")
	if info.Description != nil {
		p.line("%s", text.Line(*info.Description))
	}

	p.line("")
	field := func(label string, values ...string) {
		if len(values) > 0 {
			p.styled(dim, fmt.Sprintf("%-10s", label))
			p.line("%s", text.Line(text.Some(values, 12)))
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

// clip folds s onto a line of at most width columns.
func clip(s string, width int) string {
	var out strings.Builder
	used := 0
	for _, r := range text.Line(s) {
		used += columns(string(r))
		if used >= width {
			return out.String() + "…"
		}
		out.WriteRune(r)
	}
	return out.String()
}
