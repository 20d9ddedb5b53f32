package cli

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shelf-skills/shelf/internal/base/home"
)

// expandTilde does what shells leave undone in --flag=~/x, and Windows everywhere.
func expandTilde(path string) string {
	dirs, _ := home.Find() // with no home, a path stays as typed
	return dirs.Expand(path)
}

// expandPathFlags knows a path by the placeholder in its flag's help.
func expandPathFlags(cmd *cobra.Command) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if placeholder, _ := pflag.UnquoteUsage(flag); !slices.Contains([]string{"FILE", "DIR", "FOLDER", "PATH"}, placeholder) {
			return
		}

		list, isList := flag.Value.(pflag.SliceValue)
		if !isList {
			_ = flag.Value.Set(expandTilde(flag.Value.String())) // a string takes any value
			return
		}

		paths := list.GetSlice()
		for i, path := range paths {
			paths[i] = expandTilde(path)
		}

		_ = list.Replace(paths)
	})
}
