// Package cli is shelf's command line. A command parses its flags, makes one
// library call and prints a report; [Run] turns its error into an exit status.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// Run runs one command, and returns its exit status.
func Run(args []string) int {
	a := newApp()
	for _, arg := range args {
		if _, value, joined := strings.Cut(arg, "="); joined && strings.HasPrefix(arg, "-") {
			arg = value
		}
		a.typed = append(a.typed, arg)
	}

	root := newRoot(a)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}

	if !a.started { // cobra refused the command line
		a.json = wantsJSON(args)
		if fault.Hint(err) == "" {
			err = fault.Usage("%w", err).WithHint("see: %s --help", cmd.CommandPath())
		}
	}

	if errors.Is(err, context.Canceled) {
		err = fault.New(fault.Interrupted, "interrupted")
	}

	if cmd.Name() == hookName { // any other status shows as a failure, or blocks the prompt
		a.warn("%v", err)
		return 0
	}

	a.printError(err)
	return fault.Status(err)
}

// interruptible is the context of a command that cleans up after itself. Others
// just die of an interrupt, as this one does of a second.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func newRoot(a *app) *cobra.Command {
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
			exemptOffFlags(cmd)
			if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return err
			}

			a.started = true
			if a.global {
				a.globalCommands = globalCommands(cmd.Root())
			}

			a.changing = changesProject(cmd)
			expandPathFlags(cmd)
			return a.enterDirectory()
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if showVersion {
				return a.printVersion()
			}
			return cmd.Help()
		},
	}

	// cobra's own flag would answer "shelf publsh --version 1.0.0" with success.
	root.Flags().BoolVarP(&showVersion, "version", "v", false, "print shelf's version")
	root.SetFlagErrorFunc(explainFlagError)
	root.PersistentFlags().StringVarP(&a.directory, "directory", "C", "", "run as if started in `DIR`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.CompletionOptions.DisableDefaultCmd = true
	addCommands(root, a)
	applyDefaults(root)
	return root
}

func applyDefaults(cmd *cobra.Command) {
	if cmd.Args == nil {
		cmd.Args = checkArgs
	}
	if takesArgs := strings.Contains(cmd.Use, " "); !takesArgs {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}

	for _, child := range cmd.Commands() {
		applyDefaults(child)
	}
}
