package learncmd

import (
	"context"
	"path"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/eval/result"
	"github.com/shelf-skills/shelf/internal/learn/dream"
	"github.com/shelf-skills/shelf/resolver"
)

// A reviewer decides on one project's proposals.
type reviewer struct {
	*app.App
	project *resolver.Project
	dirs    home.Dirs
	queue   *dream.Queue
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

	list := command("list", "List the proposals that wait", "  shelf review list", reviewer.list)
	var runEdit bool
	show := command("show ID", "Show a proposal's diff and quotes", "  shelf review show 3fa9c1d2\n  shelf review show 3fa9c1d2 --eval",
		func(r reviewer, ctx context.Context, args []string) error { return r.show(ctx, args[0], runEdit) })
	show.Flags().BoolVar(&runEdit, "eval", false, "run an edit to a skill against the present version, as shelf eval does; exit 3 if it hurts")
	accept := command("accept ID", "Make a proposal's change, or print it as a patch for a skill from elsewhere", "  shelf review accept 3fa9c1d2",
		func(r reviewer, ctx context.Context, args []string) error { return r.accept(ctx, args[0], nil) })
	reject := command("reject ID", "Drop a proposal, or dismiss a contradiction, for good", "  shelf review reject 3fa9c1d2", reviewer.reject)
	cmd.AddCommand(list, show, accept, reject)

	for _, byID := range []*cobra.Command{show, accept, reject} {
		byID.ValidArgsFunction = complete.Args(a, offerProposals)
	}

	cmdutil.ChangesProject(accept)
	cmdutil.ChangesProject(cmd)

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

func (r reviewer) show(ctx context.Context, id string, runEdit bool) error {
	proposal, err := r.queue.Get(id)
	if err != nil {
		return err
	}

	shown := struct {
		dream.Proposal

		Evaluation *result.Report `json:"evaluation,omitempty"`
	}{Proposal: proposal}

	if runEdit {
		edit, err := r.editOf(proposal)
		if err != nil {
			return err
		}
		if shown.Evaluation, err = edit.run(ctx, r.App); err != nil {
			return err
		}
	}

	err = r.Print(shown, func(p *app.Page) {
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
		printEditReport(p, shown.Evaluation)
		if !runEdit && r.canRun(proposal) {
			p.Line("To run it against the present version: shelf review show %s --eval", proposal.ID)
		}
	})
	if err != nil {
		return err
	}
	return objection(shown.Evaluation)
}

func (r reviewer) editOf(proposal dream.Proposal) (skillEdit, error) {
	present, proposed, err := proposal.Versions(r.project.Root())
	return skillEdit{present, proposed}, err
}

// canRun reports whether a proposal edits a skill that has cases.
func (r reviewer) canRun(proposal dream.Proposal) bool {
	edit, err := r.editOf(proposal)
	return err == nil && edit.hasCases(r.App)
}

func (r reviewer) reject(ctx context.Context, args []string) error {
	done, err := r.queue.Reject(ctx, args[0])
	if err != nil {
		return err
	}
	return r.Print(done, func(p *app.Page) { p.Line("Rejected %s. It will not return.", done.ID) })
}

func (r reviewer) accept(ctx context.Context, id string, content []byte) error {
	installed, err := r.project.List(ctx)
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
