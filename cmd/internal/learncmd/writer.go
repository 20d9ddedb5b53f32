package learncmd

import (
	"io"
	"os"

	"github.com/shelf-skills/shelf/internal/agent"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/learn/distill"
)

// writerFlags choose who writes for distill or dream: the user's own agent, a model, or by default no one.
type writerFlags struct {
	request       bool
	answer, model string
}

func addWriterFlags(a *app.App, cmd *cobra.Command, w *writerFlags, what string) {
	flags := cmd.Flags()
	flags.BoolVar(&w.request, "request", false, "print a request for any chat or agent to write "+what)
	flags.StringVar(&w.answer, "answer", "", "take the reply to --request from `PATH`")
	flags.StringVar(&w.model, "model", "", "have `MODEL` write "+what+": claude, codex, anthropic[:NAME] or openai[:NAME]")
	complete.Flag(a, cmd, "model", complete.OneOf(agent.ProgramNames()...))
	cmd.MarkFlagsMutuallyExclusive("request", "answer", "model")
}

func (w *writerFlags) used() bool { return *w != writerFlags{} }

func printRequest(a *app.App, request string) error {
	result := struct {
		Request string `json:"request"`
	}{request}
	return a.Print(result, func(p *app.Page) { p.Styled(app.Plain, request) })
}

// readAnswer reads a model's reply. It reads one byte past the limit, so that the
// parser can report a reply that is too long.
func readAnswer(a *app.App, file string) ([]byte, error) {
	input := a.Stdin
	if file != "-" {
		var err error
		input, err = os.Open(file)
		if err != nil {
			return nil, fault.New(fault.NoAnswer, "cannot read the answer: %w", err).WithHint("save the reply to --request in that file")
		}
		defer input.Close()
	}
	return io.ReadAll(io.LimitReader(input, distill.MaxReply+1))
}
