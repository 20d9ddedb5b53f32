package learncmd

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// whileAgentsRun returns a context that an interrupt or a closed terminal cancels.
// The terminal's signals do not reach the agents, so shelf must outlive even a
// second interrupt to end them. Otherwise they would go on spending.
func whileAgentsRun(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(cmd.Context(), signals...)
}
