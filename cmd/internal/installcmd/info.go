package installcmd

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/hidden"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
	"github.com/shelf-skills/shelf/skill"
)

func newInfoCmd(a *app.App) *cobra.Command {
	var skills []string
	var show string
	cmd := &cobra.Command{
		Use:        "info SOURCE|NAME [FILE]",
		Short:      "Show what a skill says, can do and costs, installed or not",
		SuggestFor: []string{"show", "inspect"},
		Example: `  shelf info release-notes
  shelf info acme/skills --skill review --show
  shelf info release-notes --show scripts/changes.sh
  shelf info ./skills/review --json`,
		ValidArgsFunction: complete.NameOrPath(a, complete.Skills),
		RunE: func(cmd *cobra.Command, args []string) error {
			// An optional value of a flag arrives as an argument, unless it follows "=".
			if len(args) == 2 {
				if show != skill.FileName {
					return fault.Usage("shelf info takes one source, and also got %q", args[1]).
						WithHint("to read one of its files, type --show FILE")
				}
				show = args[1]
			}

			project, err := a.Project()
			if err != nil {
				return err
			}

			info, err := project.Info(cmd.Context(), args[0], skills)
			if err != nil {
				return err
			}

			if cmd.Flags().Changed("show") {
				err = showFile(a, info, cmp.Or(show, skill.FileName))
			} else {
				err = a.Print(info, func(p *app.Page) { printInfo(p, info) })
			}
			if err != nil {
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
	cmd.Flags().StringVar(&show, "show", "", "print SKILL.md or another `FILE` of the skill, with invisible characters spelled out")
	cmd.Flags().Lookup("show").NoOptDefVal = skill.FileName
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
			if choice.Set {
				rows[i][0] += " (set)"
			}
		}

		p.Table([]string{"NAME", second, "DESCRIPTION"}, rows)
		return
	}

	p.Styled(app.Bold, text.Line(info.Folder+" "+info.Version))
	p.Line("")
	if info.Description != nil {
		p.Wrapped("", hidden.Reveal(*info.Description))
	}

	p.Line("")
	field := func(label string, values ...string) {
		if len(values) > 0 {
			p.Wrapped(fmt.Sprintf("%-10s", label), text.Some(values, 12))
		}
	}

	field("source", info.Source)
	if place := info.Provenance.Place(); place != "" {
		field("from", place)
	}
	if change := info.Provenance.Change(); change != "" {
		field("commit", change)
	}
	if info.Deprecation.Deprecated {
		field("status", info.Deprecation.String())
	}

	field("versions", info.Versions...)
	for _, yanked := range info.Yanked {
		label := "yanked"
		if yanked.Recalled {
			label = "recalled"
		}
		field(label, yanked.Version+": "+yanked.Reason)
	}

	if info.Set != nil {
		printSet(p, info.Set)
		return
	}

	field("requires", info.Requires...)
	field("tokens", fmt.Sprintf("%d always, %d on use, %d in other files", info.Tokens.Index, info.Tokens.Body, info.Tokens.Resources))
	if !info.Evaluation.IsZero() {
		field("eval", info.Evaluation.Outcome())
		field("", "the publisher's word: "+info.Evaluation.Setting())
	}

	field("files", info.Files...)

	var left []string
	for _, out := range info.LeftOut {
		left = append(left, out.Path+" ("+out.Reason+")")
	}

	field("left out", left...)
	p.Line("")
	printCapabilities(p, info.Capabilities)
}

// printCapabilities lists them all: one that was cut off could be the one that matters.
func printCapabilities(p *app.Page, capabilities []skill.Capability) {
	if len(capabilities) == 0 {
		p.Wrapped("", "Found no script, host, credential, hook, load-time command or tool permission.")
	} else {
		p.Line("What it can do:")
	}

	for _, capability := range capabilities {
		p.Wrapped("  ", hidden.Reveal(capability.String()))
	}
	p.Wrapped("", "Its prose can ask an agent for more. To read it, add --show [FILE].")
}
