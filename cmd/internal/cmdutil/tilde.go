package cmdutil

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shelf-skills/shelf/internal/base/home"
)

// ExpandTilde does what shells leave undone in --flag=~/x, and Windows everywhere.
func ExpandTilde(path string) string {
	dirs, _ := home.Find() // with no home, a path stays as typed
	return dirs.Expand(path)
}

// ExpandPathFlags knows a path by the placeholder in its flag's help.
func ExpandPathFlags(cmd *cobra.Command) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if placeholder, _ := pflag.UnquoteUsage(flag); !slices.Contains([]string{"FILE", "DIR", "FOLDER", "PATH"}, placeholder) {
			return
		}

		list, isList := flag.Value.(pflag.SliceValue)
		if !isList {
			_ = flag.Value.Set(ExpandTilde(flag.Value.String())) // a string takes any value
			return
		}

		paths := list.GetSlice()
		for i, path := range paths {
			paths[i] = ExpandTilde(path)
		}

		_ = list.Replace(paths)
	})
}
