package cmdutil

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shelf-skills/shelf/internal/base/home"
)

// ExpandTilde expands a leading ~. Shells do not in --flag=~/x, and on Windows never do.
func ExpandTilde(path string) string {
	dirs, _ := home.Find() // with no home, a path stays as typed
	return dirs.Expand(path)
}

// ExpandPathFlags expands ~ in each flag whose help calls its value FILE, DIR, FOLDER or PATH.
func ExpandPathFlags(cmd *cobra.Command) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		placeholder, _ := pflag.UnquoteUsage(flag)
		if !slices.Contains([]string{"FILE", "DIR", "FOLDER", "PATH"}, placeholder) {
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
