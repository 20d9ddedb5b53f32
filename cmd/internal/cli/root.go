// Package cli is shelf's command line. It builds the root command from the
// groups of commands, and [Run] turns a command's error into an exit status.
package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/contextcmd"
	"github.com/shelf-skills/shelf/internal/base/fault"
)

// Run runs one command, and returns its exit status.
func Run(args []string) int {
	a := app.New()
	a.Typed = typedValues(args)

	root := newRoot(a, args...)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}

	if !a.Started { // cobra refused the command line
		a.JSON = wantsJSON(args)
		if fault.Hint(err) == "" {
			err = fault.Usage("%w", err).WithHint("see: %s --help", cmd.CommandPath())
		}
	}

	if errors.Is(err, context.Canceled) {
		err = fault.New(fault.Interrupted, "interrupted")
	}

	// A hook always exits 0. The agent would show another status as a failure, or block the prompt.
	if cmd.Name() == contextcmd.HookName {
		a.Warn("%v", err)
		return 0
	}

	a.PrintError(err)
	return fault.Status(err)
}

// typedValues returns args with each --flag=value replaced by its value.
func typedValues(args []string) []string {
	values := slices.Clone(args)
	for i, arg := range args {
		_, value, joined := strings.Cut(arg, "=")
		if joined && strings.HasPrefix(arg, "-") {
			values[i] = value
		}
	}
	return values
}

// newRoot builds as much of the tree of commands as args need. With none, that is all of it.
func newRoot(a *app.App, args ...string) *cobra.Command {
	var showVersion bool
	root := &cobra.Command{
		Use:   "shelf",
		Short: "Install, publish, distill and audit Agent Skills",
		Example: `  shelf publish ./skills --all   # to your own registry, which needs no set-up
  shelf add release-notes        # lock a skill, and install it in this project
  shelf distill --last           # turn your latest conversation into a skill
  shelf audit                    # see what each skill costs in context`,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			cmdutil.ExemptOffFlags(cmd)
			if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return err
			}

			a.Started = true
			if a.Global {
				a.GlobalCommands = cmdutil.GlobalCommands(newRoot(app.New()))
			}

			a.Changing = cmdutil.MayChangeProject(cmd)
			cmdutil.ExpandPathFlags(cmd)
			return a.EnterDirectory()
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if showVersion {
				return printVersion(a)
			}
			return cmd.Help()
		},
	}

	// cobra's own flag would answer "shelf publsh --version 1.0.0" with success.
	root.Flags().BoolVarP(&showVersion, "version", "v", false, "print shelf's version")
	root.SetFlagErrorFunc(cmdutil.ExplainFlagError)
	root.PersistentFlags().StringVarP(&a.Directory, "directory", "C", "", "run as if started in `DIR`")
	root.PersistentFlags().BoolVar(&a.JSON, "json", false, "print the result as JSON")
	root.CompletionOptions.DisableDefaultCmd = true
	addCommands(root, a, args)
	applyDefaults(root)
	return root
}

// applyDefaults gives cmd and its subcommands the usual check of arguments, and
// turns off file completion for those that take none.
func applyDefaults(cmd *cobra.Command) {
	if cmd.Args == nil {
		cmd.Args = cmdutil.CheckArgs
	}
	takesArgs := strings.Contains(cmd.Use, " ")
	if !takesArgs {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}

	for _, child := range cmd.Commands() {
		applyDefaults(child)
	}
}

// wantsJSON reads --json from a command line that cobra refused.
func wantsJSON(args []string) bool {
	wanted := false
	for _, arg := range args {
		name, value, hasValue := strings.Cut(arg, "=")
		if name == "--json" {
			on, _ := strconv.ParseBool(value) // anything else is off
			wanted = on || !hasValue
		}
	}
	return wanted
}
