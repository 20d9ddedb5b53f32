package cmdutil

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// UnknownCommand says what the user may have meant by a word that is none of parent's commands.
func UnknownCommand(parent *cobra.Command, typed string) error {
	path := parent.CommandPath()
	err := fault.Usage("%s has no command %q", path, typed)
	if parent.Flags().Lookup(typed) != nil {
		return err.WithHint("did you mean %s --%s?", path, typed)
	}

	for _, child := range parent.Commands() {
		if slices.Contains(child.SuggestFor, typed) {
			return err.WithHint("did you mean %s?", child.CommandPath())
		}
	}

	if near := text.Nearest(typed, CommandNames(parent)); len(near) > 0 {
		return err.WithHint("did you mean %s %s?", path, strings.Join(near, " or "+path+" "))
	}
	if parent.HasParent() {
		return err.WithHint("use one of: %s", strings.Join(CommandNames(parent), ", "))
	}
	return err.WithHint("see the commands with: %s --help", path)
}

// ExplainFlagError says what the user may have meant by a flag that cmd lacks.
func ExplainFlagError(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	before := cmd.Flags().Args()
	if cmd.HasSubCommands() && len(before) > 0 {
		return UnknownCommand(cmd, before[0]) // the flag may be right for the command that was meant
	}

	name, dashes := unknown.GetSpecifiedName(), "--"
	if short := unknown.GetSpecifiedShortnames(); short != "" {
		name, dashes = short, "-"
	}

	usage := fault.Usage("%s has no flag %s%s", cmd.CommandPath(), dashes, name)
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if near := text.Nearest(name, names); len(near) > 0 {
		return usage.WithHint("did you mean --%s?", strings.Join(near, " or --"))
	}
	if slices.ContainsFunc(cmd.Commands(), func(child *cobra.Command) bool { return child.Flags().Lookup(name) != nil }) {
		return usage.WithHint("put it after its command: %s COMMAND --%s", cmd.CommandPath(), name)
	}
	return usage.WithHint("see its flags with: %s --help", cmd.CommandPath())
}
