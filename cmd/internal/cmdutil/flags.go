package cmdutil

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
)

// GlobalFlag adds --global, which opens the user's own skills in place of the project.
func GlobalFlag(a *app.App, cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.Global, "global", "g", false, "work on your own skills, in your home folder")
}

// NetworkFlags adds the flags that configure connections to registries.
func NetworkFlags(a *app.App, cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.Network.PlainHTTP, "plain-http", false, "reach registries without TLS")
	cmd.Flags().StringVar(&a.Network.CAFile, "ca-file", "", "also trust the certificate authority in `FILE` (or set SHELF_CA_FILE)")
}

// HiddenTextFlag adds --allow-hidden-text. No file or variable can allow hidden
// text, so a cloned project cannot either.
func HiddenTextFlag(cmd *cobra.Command, allow *bool) {
	cmd.Flags().BoolVar(allow, "allow-hidden-text", false, "accept a skill with text that a reviewer cannot see")
}

// RegistryFlag adds --registry, which says where the project looks up bare names.
func RegistryFlag(a *app.App, cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.Registry, "registry", "", "where bare names live: `HOST/NAMESPACE` or a folder")
}

// GlobalCommands lists the names of root's commands that take --global.
func GlobalCommands(root *cobra.Command) []string {
	var names []string
	for _, cmd := range root.Commands() {
		if cmd.Flags().Lookup("global") != nil {
			names = append(names, cmd.Name())
		}
	}
	return names
}
