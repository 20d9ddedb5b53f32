package cmdutil

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// RefuseAddress returns an error if dir, which cmd takes as a folder of skills, is an address.
func RefuseAddress(cmd *cobra.Command, dir string) error {
	if !isAddress(dir) {
		return nil
	}

	other := "to see what it holds, run: shelf info " + text.ShellWord(dir)
	if cmd.Flags().Lookup("registry") != nil {
		other = "to publish to a registry, name it with --registry"
	}
	return fault.New(fault.NotFound, "%s is an address, and %s takes a folder on this machine", dir, cmd.CommandPath()).
		WithHint("clone or download it, and name that folder\n%s", other)
}

// isAddress is true for scheme://rest, git's user@host:path and host.tld/path,
// unless something on disk has that name.
func isAddress(s string) bool {
	first, rest, hasSlash := strings.Cut(s, "/")
	if fsx.Exists(first) || strings.HasPrefix(first, ".") || strings.Contains(first, `\`) {
		return false
	}

	hasScheme := strings.HasSuffix(first, ":") && strings.HasPrefix(rest, "/")
	hasUser := strings.Contains(first, "@") && strings.Contains(first, ":")
	hasHost := hasSlash && rest != "" && strings.Contains(first, ".")
	return hasScheme || hasUser || hasHost
}
