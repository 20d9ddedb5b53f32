package learncmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/conversations"
	"github.com/shelf-skills/shelf/internal/agent/model"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/dream"
)

type dreamOptions struct {
	dream.Options
	writerFlags
	transcripts []string
	maxTokens   int
	dryRun      bool
}

func newDreamCmd(a *app.App) *cobra.Command {
	var opts dreamOptions
	cmd := &cobra.Command{
		Use:   "dream",
		Short: "Propose memories and skills from what recurs in conversations",
		Long: `Find what recurs in this project's conversations, and propose small changes to
its memories and skills, each with quotes. A model finds the rules and the jobs
that you keep repeating; without one, shelf only counts.

Nothing in the project changes until you accept a proposal with shelf review.`,
		Example: `  shelf dream
  shelf dream --model claude
  shelf dream --transcripts team-chats/ --focus testing
  shelf dream --request     # then: shelf dream --answer answer.json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return fault.Usage("shelf dream takes no argument").WithHint("to read a file or folder: shelf dream --transcripts %s", text.ShellWord(args[0]))
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if opts.Limit < 1 {
				return fault.Usage("--limit must be at least 1").WithHint("for example: --limit 20")
			}
			if cmd.Flags().Changed("max-tokens") && opts.maxTokens < 1 {
				return fault.Usage("--max-tokens must be above 0").WithHint("for example: --max-tokens 32000")
			}
			if cmd.Flags().Changed("max-tokens") && !opts.used() {
				return fault.Usage("--max-tokens caps a request to a model, and none is made").WithHint("add --model MODEL or --request")
			}
			return runDream(a, cmd, opts)
		},
	}

	flags := cmd.Flags()
	flags.StringArrayVar(&opts.transcripts, "transcripts", nil, "read only the file or folder `PATH`, not this project's conversations")
	flags.StringVar(&opts.Focus, "focus", "", "keep only proposals about `TEXT`")
	flags.IntVar(&opts.Limit, "limit", dream.DefaultLimit, "make at most `N` proposals")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "show the proposals, and keep none for review")
	addWriterFlags(a, cmd, &opts.writerFlags, "the proposals")
	flags.IntVar(&opts.maxTokens, "max-tokens", 0, "fit a request and its answer in `N` tokens (default: SHELF_MODEL_WINDOW, else 128000)")
	return cmd
}

func runDream(a *app.App, cmd *cobra.Command, opts dreamOptions) (err error) {
	ctx := cmd.Context()
	opts.Root, opts.Dirs, err = a.Folders()
	if err != nil {
		return err
	}

	sources, stats, err := conversations.Gather(ctx, a, opts.Root, opts.Dirs, opts.transcripts)
	if err != nil {
		return err
	}

	if opts.used() {
		window, err := model.Window(opts.maxTokens)
		if err != nil {
			return err
		}

		consultation := dream.Consultation{Options: opts.Options, Sources: sources, Window: window}
		consultation.Notify = func(message string) { a.Note("%s", message) }
		if opts.request {
			request, err := consultation.Request()
			if err != nil {
				return err
			}
			return printRequest(a, request)
		}

		opts.Answer, err = dreamAnswer(a, cmd, consultation, opts.writerFlags)
		if err != nil {
			return err
		}
	}

	result, err := dream.Propose(ctx, sources, opts.Options)
	if err != nil {
		return err
	}

	for _, dropped := range result.Dropped {
		a.Warn("dropped %s", dropped)
	}

	if !opts.dryRun {
		result.Proposals, err = dream.OpenQueue(opts.Root, opts.Dirs).Save(ctx, result.Proposals)
		if err != nil {
			return err
		}
	}

	report := dreamReport{Result: result, Transcripts: stats, Conversations: dream.Independent(sources), options: opts}
	return a.Print(report, report.render)
}

func dreamAnswer(a *app.App, cmd *cobra.Command, consultation dream.Consultation, flags writerFlags) (*dream.Answer, error) {
	if flags.model == "" {
		reply, err := readAnswer(a, flags.answer)
		if err != nil {
			return nil, err
		}
		return dream.ParseAnswer(reply)
	}

	writer, err := model.Open(flags.model)
	if err != nil {
		return nil, err
	}

	ctx, stop := cmdutil.Interruptible(cmd)
	defer stop()

	a.Note("asking %s", flags.model)
	return consultation.Ask(ctx, writer)
}

type dreamReport struct {
	dream.Result
	Conversations int         `json:"conversations"` // independent ones
	Transcripts   dream.Stats `json:"transcripts"`
	options       dreamOptions
}

func (r dreamReport) render(p *app.Page) {
	const shownQuotes = 3

	for _, proposal := range r.Proposals {
		p.Styled(app.Bold, proposal.ID+"  "+text.Line(proposal.Summary))
		p.Line("")
		if proposal.Conversations > 0 {
			p.Line("  in %d of %s", proposal.Conversations, text.Count(r.Conversations, "conversation"))
		}

		for _, q := range proposal.Evidence[:min(len(proposal.Evidence), shownQuotes)] {
			p.Line("  %s:%d: %s", app.ShortPath(q.File), q.Line, q.Quote)
		}

		p.Patch(proposal.Diff)
		p.Line("")
	}

	for _, group := range r.Groups {
		p.Styled(app.Bold, text.Count(group.Conversations, "conversation")+" open with like requests")
		p.Line("")
		for _, q := range group.Requests[:min(len(group.Requests), shownQuotes)] {
			p.Line("  %s:%d: %s", app.ShortPath(q.File), q.Line, q.Quote)
		}

		p.Line("  To make a skill: %s", group.Command)
		p.Line("")
	}

	p.Line("%s: %d read, %d unchanged.", text.Count(r.Transcripts.Files, "file"), r.Transcripts.Read, r.Transcripts.Cached)
	if r.Transcripts.SubAgents > 0 {
		p.Line("Left out %s of sub-agents.", text.Count(r.Transcripts.SubAgents, "file"))
	}

	switch {
	case len(r.Proposals) > 0 && r.options.dryRun:
		p.Line("Dry run: %s, none kept for review.", text.Count(len(r.Proposals), "proposal"))
	case len(r.Proposals) > 0:
		p.Line("%s. Nothing was changed; to accept or reject, run: shelf review", text.Count(len(r.Proposals), "proposal"))
	case r.Conversations < 2:
		p.Line("Found %s, and a pattern needs two. Name others with --transcripts PATH.", text.Count(r.Conversations, "independent conversation"))
	case len(r.Groups) > 0:
		p.Line("No proposal waits for review.")
	case r.options.Focus != "":
		p.Line("Nothing new about %s recurs in %d conversations.", text.ShellWord(r.options.Focus), r.Conversations)
	default:
		p.Line("Nothing new recurs in %d conversations.", r.Conversations)
	}

	if !r.options.used() && r.Conversations >= 2 {
		p.Line("This is only what counting shows. For the rules that you keep repeating, add --model MODEL or --request.")
	}
}
