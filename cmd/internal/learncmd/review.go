package learncmd

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/dream"
	"github.com/shelf-skills/shelf/resolver"
)

// A reviewer decides on one project's proposals.
type reviewer struct {
	*app.App
	open  *resolver.Project
	dirs  home.Dirs
	queue *dream.Queue
}

func newReviewCmd(a *app.App) *cobra.Command {
	command := func(use, short, example string, run func(reviewer, context.Context, []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Example: example, RunE: func(cmd *cobra.Command, args []string) error {
			project, err := a.Project()
			if err != nil {
				return err
			}

			dirs, err := home.Find()
			if err != nil {
				return err
			}
			return run(reviewer{a, project, dirs, dream.OpenQueue(project.Root(), dirs)}, cmd.Context(), args)
		}}
	}

	cmd := command("review", "Accept, edit or reject what dream proposed", "  shelf review\n  shelf review accept 3fa9c1d2", reviewer.walk)
	cmd.Long = `Go through the proposals of the last shelf dream. Without a terminal, list them.

An accepted change is in shelf history, and shelf rollback undoes it.
A rejected proposal does not return.`

	cmd.AddCommand(
		command("list", "List the proposals that wait", "  shelf review list", reviewer.list),
		command("show ID", "Show a proposal's diff and quotes", "  shelf review show 3fa9c1d2", reviewer.show),
		command("accept ID", "Make a proposal's change, or print it as a patch for a skill from elsewhere", "  shelf review accept 3fa9c1d2",
			func(r reviewer, ctx context.Context, args []string) error { return r.accept(ctx, args[0], nil) }),
		command("reject ID", "Drop a proposal, or dismiss a contradiction, for good", "  shelf review reject 3fa9c1d2", reviewer.reject),
	)

	for _, byID := range cmd.Commands()[1:] {
		byID.ValidArgsFunction = complete.Args(a, offerProposals)
	}
	return cmd
}

func (r reviewer) list(context.Context, []string) error {
	pending, err := r.queue.Pending()
	if err != nil {
		return err
	}

	report := struct {
		Proposals []dream.Proposal `json:"proposals"`
	}{pending}
	return r.Print(report, func(p *app.Page) {
		if len(pending) == 0 {
			p.Line("Nothing to review. Look for patterns with: shelf dream")
			return
		}

		var rows [][]string
		for _, proposal := range pending {
			rows = append(rows, []string{proposal.ID, string(proposal.Kind), strconv.Itoa(proposal.Conversations), proposal.Summary})
		}

		p.Table([]string{"ID", "KIND", ">CONVERSATIONS", "SUMMARY"}, rows)
		p.Line("Next: shelf review show|accept|reject ID")
	})
}

func (r reviewer) show(_ context.Context, args []string) error {
	proposal, err := r.queue.Get(args[0])
	if err != nil {
		return err
	}

	return r.Print(proposal, func(p *app.Page) {
		p.Styled(app.Bold, text.Line(proposal.ID+"  "+proposal.Summary))
		p.Line("")
		if proposal.Conversations > 0 {
			p.Line("Seen in %s (%s)", text.Count(proposal.Conversations, "conversation"), proposal.Kind)
		}

		for _, quote := range proposal.Evidence {
			p.Line("  > %s", text.Line(quote.Quote))
			p.Styled(app.Dim, "    "+text.Line(app.ShortPath(quote.File))+":"+strconv.Itoa(quote.Line))
			p.Line("")
		}

		p.Patch(proposal.Diff)
	})
}

func (r reviewer) reject(ctx context.Context, args []string) error {
	done, err := r.queue.Reject(ctx, args[0])
	if err != nil {
		return err
	}
	return r.Print(done, func(p *app.Page) { p.Line("Rejected %s. It will not return.", done.ID) })
}

func (r reviewer) accept(ctx context.Context, id string, content []byte) error {
	installed, err := r.open.List(ctx)
	if err != nil {
		return err
	}

	proposal, err := r.queue.Get(id)
	if err != nil {
		return err
	}

	done, err := r.queue.Accept(ctx, proposal.ID, dream.AcceptOptions{Installed: installed, Content: content})
	if err != nil {
		return err
	}

	if done.Verdict == dream.Exported {
		r.Note("The skill comes from %s, so nothing here was changed. In its folder there, run:\ngit apply %s", done.Source, text.ShellWord(done.PatchFile))
		return r.Print(done, func(p *app.Page) { p.Patch(done.Patch) })
	}

	if err := r.RefreshMemoryIndex(); err != nil {
		return err
	}

	return r.Print(done, func(p *app.Page) {
		p.Line("Accepted %s. To undo it: shelf rollback %s", done.ID, text.ShellWord(done.Target))
		if proposal.Kind == dream.KindProcedure && strings.HasPrefix(done.Target, "skills/") {
			p.Line("To install the skill: shelf add %s", text.ShellWord("./"+path.Dir(done.Target)))
		}
	})
}

// walk asks about each proposal in turn.
func (r reviewer) walk(ctx context.Context, _ []string) error {
	pending, err := r.queue.Pending()
	if err != nil || len(pending) == 0 || !r.Interactive() || !app.IsTerminal(r.Stdout) {
		return r.list(ctx, nil)
	}

	input := bufio.NewScanner(r.Stdin)
	for i, proposal := range pending {
		r.Note("%d of %d", i+1, len(pending))
		if err := r.show(ctx, []string{proposal.ID}); err != nil {
			return err
		}

		if err := r.ask(ctx, input, proposal); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}

		r.Note("")
	}

	return nil
}

// ask repeats its question until the proposal is decided or skipped. To quit is io.EOF.
func (r reviewer) ask(ctx context.Context, input *bufio.Scanner, proposal dream.Proposal) error {
	question, editable := "[a]ccept, [e]dit, [r]eject, [s]kip or [q]uit? ", true
	switch {
	case proposal.Kind == dream.KindContradiction:
		question, editable = "[d]ismiss, [s]kip or [q]uit? ", false
	case proposal.Delete:
		question, editable = "[a]ccept, [r]eject, [s]kip or [q]uit? ", false
	}

	var edited []byte // outlives a refusal, so that it can be mended
	for {
		if _, err := r.Stderr.WriteString(question); err != nil {
			return err
		}
		if !input.Scan() {
			return io.EOF
		}

		var err error
		switch strings.ToLower(strings.TrimSpace(input.Text())) {
		case "a", "accept":
			err = r.accept(ctx, proposal.ID, edited)
		case "r", "reject", "d", "dismiss":
			err = r.reject(ctx, []string{proposal.ID})
		case "e", "edit":
			if editable {
				edited = r.edit(ctx, &proposal, edited)
			}
			continue
		case "s", "skip", "":
			return nil
		case "q", "quit":
			return io.EOF
		default:
			continue
		}

		if err == nil {
			return nil
		}

		r.PrintError(err)
	}
}

// edit shows what the reviewer's own text would change, and returns that text.
func (r reviewer) edit(ctx context.Context, proposal *dream.Proposal, edited []byte) []byte {
	content, err := r.editedText(ctx, path.Base(proposal.Target), proposal.Content)
	if err == nil && strings.TrimSpace(string(content)) == "" {
		err = fault.New(fault.Empty, "the edited text is empty, so it was not taken").WithHint("to drop the proposal, reject it")
	}
	if err == nil {
		err = proposal.Change(r.open.Root(), proposal.Target, content)
	}
	if err == nil {
		edited, err = content, r.Print(nil, func(p *app.Page) { p.Patch(proposal.Diff) })
	}
	if err != nil {
		r.PrintError(err)
	}
	return edited
}

func (r reviewer) editedText(ctx context.Context, name string, content []byte) ([]byte, error) {
	dir, err := os.MkdirTemp("", "shelf-review-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, content, 0o600); err != nil {
		return nil, err
	}

	editor, err := shell.Fields(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")), nil)
	if err != nil || len(editor) == 0 {
		return nil, fault.Usage("EDITOR names no editor").WithHint("set EDITOR, or accept the proposal and then edit its file")
	}

	run := exec.CommandContext(ctx, editor[0], append(editor[1:], file)...)
	run.Stdin, run.Stdout, run.Stderr = r.Stdin, r.Stderr, r.Stderr
	if err := run.Run(); err != nil {
		return nil, fault.New(fault.Editor, "%s: %w", editor[0], err).WithHint("the edit was not taken")
	}
	return os.ReadFile(file)
}

func offerProposals(a *app.App, _ []string) (offers []complete.Offer) {
	root, dirs, err := a.Folders()
	if err != nil {
		return nil
	}

	pending, _ := dream.OpenQueue(root, dirs).Pending()
	for _, proposal := range pending {
		offers = append(offers, complete.Offer{Word: proposal.ID, About: proposal.Summary})
	}
	return offers
}
