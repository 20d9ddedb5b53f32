package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/agent/model"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/dream"
)

type dreamOptions struct {
	dream.Options
	wordingFlags
	transcripts []string
	maxTokens   int
	dryRun      bool
}

func newDreamCmd(a *app) *cobra.Command {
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
			return a.runDream(cmd, opts)
		},
	}

	flags := cmd.Flags()
	flags.StringArrayVar(&opts.transcripts, "transcripts", nil, "read only the file or folder `PATH`, not this project's conversations")
	flags.StringVar(&opts.Focus, "focus", "", "keep only proposals about `TEXT`")
	flags.IntVar(&opts.Limit, "limit", dream.DefaultLimit, "make at most `N` proposals")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "show the proposals, and keep none for review")
	a.wordingFlags(cmd, &opts.wordingFlags, "the proposals")
	flags.IntVar(&opts.maxTokens, "max-tokens", 0, "fit a request and its answer in `N` tokens (default: SHELF_MODEL_WINDOW, else 128000)")
	return cmd
}

func (a *app) runDream(cmd *cobra.Command, opts dreamOptions) (err error) {
	ctx := cmd.Context()
	opts.Root, opts.Dirs, err = a.folders()
	if err != nil {
		return err
	}

	sources, stats, err := a.gatherConversations(ctx, opts.Root, opts.Dirs, opts.transcripts)
	if err != nil {
		return err
	}

	if opts.used() {
		window, err := model.Window(opts.maxTokens)
		if err != nil {
			return err
		}

		consultation := dream.Consultation{Options: opts.Options, Sources: sources, Window: window}
		consultation.Notify = func(message string) { a.note("%s", message) }
		if opts.request {
			request, err := consultation.Request()
			if err != nil {
				return err
			}
			return a.printRequest(request)
		}

		opts.Answer, err = a.dreamAnswer(cmd, consultation, opts.wordingFlags)
		if err != nil {
			return err
		}
	}

	result, err := dream.Propose(ctx, sources, opts.Options)
	if err != nil {
		return err
	}

	for _, dropped := range result.Dropped {
		a.warn("dropped %s", dropped)
	}

	if !opts.dryRun {
		result.Proposals, err = dream.OpenQueue(opts.Root, opts.Dirs).Save(ctx, result.Proposals)
		if err != nil {
			return err
		}
	}

	report := dreamReport{Result: result, Transcripts: stats, Conversations: dream.Independent(sources), options: opts}
	return a.print(report, report.render)
}

func (a *app) dreamAnswer(cmd *cobra.Command, consultation dream.Consultation, wording wordingFlags) (*dream.Answer, error) {
	if wording.model == "" {
		reply, err := a.readAnswer(wording.answer)
		if err != nil {
			return nil, err
		}
		return dream.ParseAnswer(reply)
	}

	writer, err := model.Open(wording.model)
	if err != nil {
		return nil, err
	}

	ctx, stop := interruptible(cmd)
	defer stop()

	a.note("asking %s", wording.model)
	return consultation.Ask(ctx, writer)
}

// gatherConversations reads the transcripts at paths, or without any, the project's.
func (a *app) gatherConversations(ctx context.Context, root string, dirs home.Dirs, paths []string) ([]dream.Source, dream.Stats, error) {
	var files []transcript.File
	var err error
	if len(paths) == 0 {
		if files, err = a.projectTranscripts(ctx, root, dirs); err != nil {
			return nil, dream.Stats{}, err
		}
	}

	for _, path := range paths {
		found, err := transcript.Walk(dirs.Expand(path))
		if err != nil {
			return nil, dream.Stats{}, err
		}
		files = slices.Concat(files, found)
	}

	sources, stats, err := dream.Gather(ctx, files, dirs.Cache)
	for _, failure := range stats.Failed {
		a.warn("%s", failure)
	}

	var incomplete []string
	for _, source := range sources {
		if source.Skipped != "" {
			incomplete = append(incomplete, nearby(source.File)+" ("+source.Skipped+")")
		}
	}

	if len(incomplete) > 0 {
		a.warn("not read in full: %s", text.Line(text.Some(incomplete, 3)))
	}
	return sources, stats, err
}

type dreamReport struct {
	dream.Result
	Conversations int         `json:"conversations"` // independent ones
	Transcripts   dream.Stats `json:"transcripts"`
	options       dreamOptions
}

func (r dreamReport) render(p *page) {
	const shownQuotes = 3

	for _, proposal := range r.Proposals {
		p.styled(bold, proposal.ID+"  "+text.Line(proposal.Summary))
		p.line("")
		if proposal.Conversations > 0 {
			p.line("  in %d of %s", proposal.Conversations, text.Count(r.Conversations, "conversation"))
		}

		for _, q := range proposal.Evidence[:min(len(proposal.Evidence), shownQuotes)] {
			p.line("  %s:%d: %s", nearby(q.File), q.Line, q.Quote)
		}

		p.patch(proposal.Diff)
		p.line("")
	}

	for _, group := range r.Groups {
		p.styled(bold, text.Count(group.Conversations, "conversation")+" open with like requests")
		p.line("")
		for _, q := range group.Requests[:min(len(group.Requests), shownQuotes)] {
			p.line("  %s:%d: %s", nearby(q.File), q.Line, q.Quote)
		}

		p.line("  To make a skill: %s", group.Command)
		p.line("")
	}

	p.line("%s: %d read, %d unchanged.", text.Count(r.Transcripts.Files, "file"), r.Transcripts.Read, r.Transcripts.Cached)
	if r.Transcripts.SubAgents > 0 {
		p.line("Left out %s of sub-agents.", text.Count(r.Transcripts.SubAgents, "file"))
	}

	switch {
	case len(r.Proposals) > 0 && r.options.dryRun:
		p.line("Dry run: %s, none kept for review.", text.Count(len(r.Proposals), "proposal"))
	case len(r.Proposals) > 0:
		p.line("%s. Nothing was changed; to accept or reject, run: shelf review", text.Count(len(r.Proposals), "proposal"))
	case r.Conversations < 2:
		p.line("Found %s, and a pattern needs two. Name others with --transcripts PATH.", text.Count(r.Conversations, "independent conversation"))
	case len(r.Groups) > 0:
		p.line("No proposal waits for review.")
	case r.options.Focus != "":
		p.line("Nothing new about %s recurs in %d conversations.", text.ShellWord(r.options.Focus), r.Conversations)
	default:
		p.line("Nothing new recurs in %d conversations.", r.Conversations)
	}

	if !r.options.used() && r.Conversations >= 2 {
		p.line("This is only what counting shows. For the rules that you keep repeating, add --model MODEL or --request.")
	}
}
