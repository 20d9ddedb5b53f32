// Package cli is shelf's command line. A command parses its flags, makes one
// library call and prints a report; [Run] turns its error into an exit status.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/fault"
)

// version is set by the release build.
var version string

// Run runs one command, and returns its exit status.
func Run(args []string) int {
	a := newApp()
	root := newRoot(a)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	if !a.started { // cobra refused the command line
		a.json = slices.Contains(args, "--json")
		if fault.Hint(err) == "" {
			err = fault.Usage("%w", err).WithHint("see: %s --help", cmd.CommandPath())
		}
	}
	if errors.Is(err, context.Canceled) {
		err = fault.New("interrupted", "interrupted")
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
	root := &cobra.Command{
		Use:           "shelf",
		Short:         "Install, publish, distill and audit Agent Skills",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return err
			}
			a.started = true
			return a.enterDirectory()
		},
	}
	root.SetVersionTemplate("shelf {{.Version}}\n")
	root.PersistentFlags().StringVarP(&a.directory, "directory", "C", "", "run as if started in `DIR`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.CompletionOptions.DisableDefaultCmd = true
	addCommands(root, a)
	return root
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "dev"
}
