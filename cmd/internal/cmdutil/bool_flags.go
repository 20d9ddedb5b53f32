package cmdutil

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

func isOff(flag *pflag.Flag) bool {
	return flag.Value.Type() == "bool" && flag.Value.String() == "false"
}

// TurnedOff reports whether the command line says --name=false.
func TurnedOff(cmd *cobra.Command, name string) bool {
	off := false
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name == name {
			off = isOff(flag)
		}
	})
	return off
}

// ExemptOffFlags lets --force=false stand beside a flag that --force excludes.
// cobra would count it as given, whatever its value.
func ExemptOffFlags(cmd *cobra.Command) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if isOff(flag) && flag.DefValue == "false" {
			flag.Changed = false
		}
	})
}

// RefuseImpliedOff fails if name is turned off beside a flag that implies it.
func RefuseImpliedOff(cmd *cobra.Command, name string, impliedBy ...string) error {
	for _, other := range impliedBy {
		if cmd.Flags().Changed(other) && TurnedOff(cmd, name) {
			return fault.Usage("--%s implies --%s, which is given as false", other, name).WithHint("leave out one of them")
		}
	}
	return nil
}
