package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

func isOff(flag *pflag.Flag) bool {
	return flag.Value.Type() == "bool" && flag.Value.String() == "false"
}

// turnedOff reports whether the command line says --name=false.
func turnedOff(cmd *cobra.Command, name string) bool {
	off := false
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name == name {
			off = isOff(flag)
		}
	})
	return off
}

// exemptOffFlags lets --force=false stand beside a flag that --force excludes.
// cobra would count it as given, whatever its value.
func exemptOffFlags(cmd *cobra.Command) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if isOff(flag) && flag.DefValue == "false" {
			flag.Changed = false
		}
	})
}

// refuseImpliedOff fails if name is turned off beside a flag that implies it.
func refuseImpliedOff(cmd *cobra.Command, name string, impliedBy ...string) error {
	for _, other := range impliedBy {
		if cmd.Flags().Changed(other) && turnedOff(cmd, name) {
			return fault.Usage("--%s implies --%s, which is given as false", other, name).WithHint("leave out one of them")
		}
	}
	return nil
}

// wantsJSON reads --json from a command line that cobra refused.
func wantsJSON(args []string) bool {
	wanted := false
	for _, arg := range args {
		name, value, hasValue := strings.Cut(arg, "=")
		if name == "--json" {
			on, _ := strconv.ParseBool(value) // anything else is off
			wanted = on || !hasValue
		}
	}
	return wanted
}
