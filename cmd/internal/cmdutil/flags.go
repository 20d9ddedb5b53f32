package cmdutil

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
)

func GlobalFlag(a *app.App, cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.Global, "global", "g", false, "work on your own skills, in your home folder")
}

// NetworkFlags configure [app.client].
func NetworkFlags(a *app.App, cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.Network.PlainHTTP, "plain-http", false, "reach registries without TLS")
	cmd.Flags().StringVar(&a.Network.CAFile, "ca-file", "", "also trust the certificate authority in `FILE` (or set SHELF_CA_FILE)")
}

// HiddenTextFlag is the only way to allow hidden text: no file or variable can.
func HiddenTextFlag(cmd *cobra.Command, allow *bool) {
	cmd.Flags().BoolVar(allow, "allow-hidden-text", false, "accept a skill with text that a reviewer cannot see")
}
