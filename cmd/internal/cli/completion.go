package cli

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

func newCompletionCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print the script that lets Tab complete commands and skill names",
		Long: `Print the script that lets Tab complete commands, flags and the names of skills,
their files, memories and notes. Put your shell's line in its start-up file.`,
		Example: `  source <(shelf completion bash)   # needs the bash-completion package
  source <(shelf completion zsh)    # after compinit
  shelf completion fish | source
  shelf completion powershell | Out-String | Invoke-Expression`,
		ValidArgsFunction: a.completeArgs(oneOf("bash", "zsh", "fish", "powershell")),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch args[0] {
			case "bash":
				return cmd.Root().GenBashCompletionV2(a.stdout, true)
			case "zsh":
				return cmd.Root().GenZshCompletion(a.stdout)
			case "fish":
				return cmd.Root().GenFishCompletion(a.stdout, true)
			case "powershell":
				return cmd.Root().GenPowerShellCompletionWithDesc(a.stdout)
			}
			return fault.Usage("there is no completion for %q", args[0]).WithHint("name bash, zsh, fish or powershell")
		},
	}
}
