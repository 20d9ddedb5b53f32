package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/distill"
	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/model"
	"github.com/shelf-skills/shelf/internal/text"
	"github.com/shelf-skills/shelf/resolver"
)

type distillOptions struct {
	distill.Options
	wordingFlags
	file, conversation, focus    string
	last, install, apply, dryRun bool
}

func newDistillCmd(a *app) *cobra.Command {
	var opts distillOptions
	cmd := &cobra.Command{
		Use:   "distill [FILE]",
		Short: "Turn a finished conversation into a skill",
		Long: `Turn a conversation into a short skill that holds only what the conversation shows.

FILE is an agent's transcript, an export or pasted chat; - is standard input.
No model is called unless --model names one. Nothing is overwritten.`,
		Example: `  shelf distill --last --install
  shelf distill chat.md --focus "database migration" --name migrate-db
  shelf distill --last --request     # then: shelf distill --last --answer answer.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.file = cmp.Or(args...)
			if opts.last && opts.file != "" {
				return fault.Usage("--last and a file both name a conversation").WithHint("give one of them")
			}
			if opts.answer == "-" && !opts.last && cmp.Or(opts.file, "-") == "-" {
				return fault.Usage("standard input cannot hold both the conversation and the answer").WithHint("name the conversation's file, or use --last")
			}
			if err := distill.CheckName(opts.Name); err != nil {
				return err
			}
			return a.runDistill(cmd, opts)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.last, "last", false, "read this project's latest conversation")
	flags.StringVar(&opts.conversation, "conversation", "", "pick from an export by number or title: `N|TITLE`")
	flags.StringVar(&opts.focus, "focus", "", "keep only the topic that `TEXT` describes")
	flags.StringVar(&opts.Name, "name", "", "make a new skill with this `NAME`")
	flags.StringVar(&opts.Out, "out", "", "write to `DIR`/<name>, not skills/<name>")
	flags.BoolVar(&opts.install, "install", false, "add the new skill to this project")
	flags.BoolVar(&opts.apply, "apply", false, "make the edit, where one to an existing skill is offered")
	flags.BoolVar(&opts.Force, "force", false, "make a new skill, even of little or beside a similar one")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "show the result, and write nothing")
	a.wordingFlags(cmd, &opts.wordingFlags, "the skill")
	return cmd
}

func (a *app) runDistill(cmd *cobra.Command, opts distillOptions) error {
	project, err := a.project()
	if err != nil {
		return err
	}
	opts.Root = project.Root()
	conversation, err := a.chooseConversation(cmd.Context(), opts)
	if err != nil {
		return err
	}
	ev := evidence.Extract(conversation, evidence.Options{Focus: opts.focus})
	if opts.focus == "" && opts.used() {
		ev = distill.WithMessages(ev, conversation)
	}
	if opts.request {
		window, err := distill.Window()
		if err != nil {
			return err
		}
		return a.printRequest(distill.Request(ev, window))
	}
	answer, err := a.distillAnswer(cmd, ev, opts)
	if err != nil {
		return err
	}
	if opts.Fetched, err = fetchedSkills(cmd, project); err != nil {
		return err
	}
	result, err := distill.Plan(ev, answer, opts.Options)
	if err != nil {
		return err
	}
	if result.Outcome == distill.None && opts.focus != "" {
		a.note("only what matches --focus %s was considered", text.ShellWord(opts.focus))
	}
	for _, dropped := range result.Dropped {
		a.warn("dropped from %s", dropped)
	}
	if !opts.dryRun && (result.Outcome == distill.NewSkill || opts.apply) {
		store, err := a.guard()
		if err != nil {
			return err
		}
		if err := result.Save(cmd.Context(), store); err != nil {
			return err
		}
	}
	report := distillReport{Result: result, dryRun: opts.dryRun}
	if opts.install && result.Written && result.Outcome == distill.NewSkill {
		ctx, stop := interruptible(cmd)
		defer stop()
		if report.Installed, err = project.Add(ctx, []string{nearby(result.Path)}, resolver.AddOptions{}); err != nil {
			a.note("the skill is in %s, but was not installed", nearby(result.Path))
			return err
		}
		for _, warning := range report.Installed.Warnings {
			a.warn("%s", warning)
		}
	}
	return a.print(report, report.render)
}

// distillAnswer is the draft of the user's agent or of a model, or nil if neither was asked.
func (a *app) distillAnswer(cmd *cobra.Command, ev *evidence.Evidence, opts distillOptions) (*distill.Draft, error) {
	if opts.model != "" {
		writer, err := model.Open(opts.model)
		if err != nil {
			return nil, err
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		a.note("asking %s", opts.model)
		draft, err := distill.Ask(ctx, writer, ev)
		return &draft, err
	}
	if opts.answer == "" {
		return nil, nil
	}
	data, err := a.readAnswer(opts.answer)
	if err != nil {
		return nil, err
	}
	draft, err := distill.ParseAnswer(data)
	return &draft, err
}

// fetchedSkills names the installed skills that are copies of a source elsewhere.
func fetchedSkills(cmd *cobra.Command, project *resolver.Project) ([]string, error) {
	skills, err := project.List(cmd.Context())
	var names []string
	for _, status := range skills {
		if !status.Linked {
			names = append(names, status.Name)
		}
	}
	return names, err
}

// nearby spells a folder as a source, from the current folder if it is beneath it.
func nearby(dir string) string {
	here, _ := os.Getwd() // on failure the path stays absolute
	if rest, ok := strings.CutPrefix(dir, here+string(filepath.Separator)); ok && here != "" {
		return "./" + filepath.ToSlash(rest)
	}
	return dir
}

type distillReport struct {
	*distill.Result
	Installed *resolver.Report `json:"installed,omitempty"`
	dryRun    bool
}

func (r distillReport) render(p *page) {
	dir := nearby(r.Path)
	switch {
	case r.Outcome == distill.None:
		p.line("Nothing worth keeping: %s.", r.Reason)
		p.line("To make a skill anyway, add --force.")
	case r.Outcome == distill.Edit:
		p.patch(r.Diff)
		if r.Written {
			p.line("Edited %s", dir)
		} else {
			p.line("This belongs in %s. Nothing was changed: add --apply to make the edit, or --force for a new skill.", dir)
		}
	case r.dryRun:
		p.styled(plain, r.Content)
		p.line("\nDry run, nothing written: %s would take %d tokens on use", dir, r.Tokens)
	default:
		p.line("Wrote %s/SKILL.md (%d tokens on use)", dir, r.Tokens)
		if r.Installed != nil {
			printReport(p, r.Installed)
		} else {
			p.line("Read it, then run: shelf add %s", text.ShellWord(dir))
		}
	}
}
