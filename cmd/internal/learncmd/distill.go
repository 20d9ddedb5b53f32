package learncmd

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/conversations"
	"github.com/shelf-skills/shelf/internal/agent/model"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/distill"
)

type distillOptions struct {
	distill.Options
	distill.SaveOptions
	writerFlags

	file, conversation string
	last, eval         bool
	maxTokens          int
}

func newDistillCmd(a *app.App) *cobra.Command {
	var opts distillOptions
	cmd := &cobra.Command{
		Use:   "distill [FILE]",
		Short: "Turn a finished conversation into a skill",
		Long: `Turn a conversation into a skill. A model writes it, and shelf checks it.

After shelf setup, say "make what we just did a skill" in the chat. Here, --model
asks a model, and --request and --answer go through any chat. With none of them
you get a draft: the record of the job, which installs but is not published.

FILE is an agent's transcript, an export or pasted chat; - is standard input.`,
		Example: `  shelf distill --last --install
  shelf distill --last --model claude --install
  shelf distill chat.md --request > request.md     # paste it into a chat
  shelf distill chat.md --answer reply.md`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.file = cmp.Or(args...)
			if opts.last && opts.file != "" {
				return fault.Usage("--last and a file both name a conversation").WithHint("give one of them")
			}
			if opts.answer == "-" && opts.file == "-" {
				return fault.Usage("standard input cannot hold both the conversation and the answer").WithHint("name the conversation's file, or use --last")
			}
			if opts.eval && (opts.DryRun || opts.request) {
				return fault.Usage("--eval starts your agent, which --dry-run and --request do not").WithHint("without --apply, no edit is made")
			}
			if err := distill.CheckName(opts.Name); err != nil {
				return err
			}
			return runDistill(a, cmd, opts)
		},
	}

	flags := cmd.Flags()
	flags.BoolVar(&opts.last, "last", false, "read this project's latest conversation")
	flags.StringVar(&opts.conversation, "conversation", "", "pick one of this project's, or of an export: `ID|N|TITLE`")
	flags.StringVar(&opts.Focus, "focus", "", "keep only the topic that `TEXT` describes")
	flags.StringVar(&opts.Name, "name", "", "give the skill this `NAME`")
	flags.StringVar(&opts.Out, "out", "", "write to `DIR`/<name>, not skills/<name>")
	flags.BoolVar(&opts.Install, "install", false, "add the new skill to this project")
	flags.BoolVar(&opts.Apply, "apply", false, "make the edit, where one to an existing skill is offered")
	flags.BoolVar(&opts.eval, "eval", false, "first run an edit against the present version, as shelf eval does; exit 3 if it hurts")
	flags.BoolVar(&opts.Force, "force", false, "save despite any problem but a secret, and however little was said")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "show the result, and write nothing")
	addWriterFlags(a, cmd, &opts.writerFlags, "the skill")
	flags.IntVar(&opts.maxTokens, "max-tokens", 0, "fit a request and its answer in `N` tokens (default: SHELF_MODEL_WINDOW, else 128000)")
	cmdutil.ChangesProject(cmd)

	return cmd
}

func runDistill(a *app.App, cmd *cobra.Command, opts distillOptions) error {
	ctx := cmd.Context()
	project, err := a.Project()
	if err != nil {
		return err
	}

	answer, err := distillAnswer(a, opts.answer)
	if err != nil {
		return err
	}

	choice := conversations.Choice{File: opts.file, Conversation: opts.conversation, Last: opts.last, Answer: opts.answer}
	conversation, err := conversations.Choose(ctx, a, choice, answer)
	if err != nil {
		return err
	}
	if conversation != nil && conversation.Skipped() != "" {
		a.Warn("%s", conversation.Skipped())
	}

	job, err := distill.New(ctx, project, conversation, opts.Options)
	if err != nil {
		return err
	}

	if !opts.used() && a.Interactive() && !opts.DryRun {
		opts.model, err = offerWriter(a, conversation)
		if err != nil {
			return err
		}
	}

	var result *distill.Result
	switch {
	case opts.request:
		return printDistillRequest(a, job, conversation, opts)
	case opts.answer != "":
		result, err = job.Answer(answer)
	case opts.model != "" && opts.model != noWriter:
		result, err = askForSkill(a, cmd, job, opts)
	default:
		result, err = job.Draft()
	}

	if err != nil {
		return err
	}

	return saveDistilled(a, cmd, job, result, conversation, opts)
}

func saveDistilled(a *app.App, cmd *cobra.Command, job *distill.Job, r *distill.Result, c *transcript.Conversation, opts distillOptions) error {
	made, apply, err := evalDistilled(a, cmd, r, opts)
	if err != nil {
		return err
	}

	opts.Apply = apply
	ctx, stop := cmdutil.Interruptible(cmd)
	defer stop()
	if err := job.Save(ctx, r, opts.SaveOptions); err != nil {
		return err
	}
	if err := printDistilled(a, made, c, opts); err != nil {
		return err
	}
	return objection(made.Evaluation)
}

func distillAnswer(a *app.App, path string) (distill.Answer, error) {
	switch path {
	case "":
		return distill.Answer{}, nil
	case "-":
		return distill.ReadReply(a.Stdin)
	}
	return distill.ReadAnswer(path)
}

func askForSkill(a *app.App, cmd *cobra.Command, job *distill.Job, opts distillOptions) (*distill.Result, error) {
	window, err := model.Window(opts.maxTokens)
	if err != nil {
		return nil, err
	}

	writer, err := model.Open(opts.model)
	if err != nil {
		return nil, err
	}

	ctx, stop := cmdutil.Interruptible(cmd)
	defer stop()
	a.Note("asking %s", opts.model)
	return job.Ask(ctx, writer, window, func(news string) { a.Note("%s", news) })
}

func printDistillRequest(a *app.App, job *distill.Job, conversation *transcript.Conversation, opts distillOptions) error {
	window, err := model.Window(opts.maxTokens)
	if err != nil {
		return err
	}

	parts, err := job.Request(window)
	if err != nil {
		return err
	}

	if len(parts) > 1 {
		a.Note("The conversation needs %d parts; paste one at a time.", len(parts))
	}

	a.Note("Save the reply, then run: %s --answer reply.md --install", opts.command(conversation))

	result := struct {
		Request      string   `json:"request"`
		Parts        []string `json:"parts,omitempty"`
		Conversation string   `json:"conversation"`
	}{Request: strings.Join(parts, "\n\n=== next message ===\n"), Conversation: job.ConversationID()}

	if len(parts) > 1 {
		result.Parts = parts
	}
	return a.Print(result, func(p *app.Page) { p.Styled(app.Plain, result.Request) })
}

// command returns a command line that names conversation c exactly, because
// --last could mean another one a minute later.
func (opts distillOptions) command(c *transcript.Conversation) string {
	words := []string{"shelf", "distill"}
	pick := opts.conversation
	switch {
	case opts.file != "" && opts.file != "-":
		words = append(words, text.ShellWord(opts.file))
	case c.File == "standard input":
		words = append(words, "FILE")
	default:
		pick = cmp.Or(c.ID, filepath.Base(c.File))
	}

	for _, flag := range [][2]string{{"--conversation", pick}, {"--focus", opts.Focus}, {"--name", opts.Name}, {"--out", opts.Out}} {
		if flag[1] != "" {
			words = append(words, flag[0], text.ShellWord(flag[1]))
		}
	}
	return strings.Join(words, " ")
}
