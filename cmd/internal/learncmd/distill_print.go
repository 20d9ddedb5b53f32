package learncmd

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/changes"
	"github.com/shelf-skills/shelf/cmd/internal/conversations"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/distill"
	"github.com/shelf-skills/shelf/skill"
)

func printDistilled(a *app.App, r distilled, c *transcript.Conversation, opts distillOptions) error {
	for _, warning := range r.Warnings {
		a.Warn("%s", warning)
	}

	for _, dropped := range r.Dropped {
		a.Warn("left out %s", dropped)
	}

	if r.Installed != nil {
		for _, warning := range r.Installed.Warnings {
			if !r.Draft || !strings.Contains(warning, "this is a draft") { // the report says so
				a.Warn("%s", warning)
			}
		}
	}

	err := a.Print(r, func(p *app.Page) {
		for _, problem := range r.Problems {
			p.Line("%s", problem)
		}
		switch {
		case r.Refused:
		case r.Outcome == distill.None:
			p.Line("Nothing was written: %s.", r.Reason)
		case r.Outcome == distill.Edit:
			printSkillEdit(p, r)
		default:
			printNewSkill(p, r.Result, c, opts)
		}
	})

	if err != nil || !r.Refused {
		return err
	}

	against := ""
	if c != nil {
		against = ", checked against the conversation " + text.ShellWord(conversations.Title(c))
	}

	return fault.Check(fault.Problems, "nothing was written: the skill has %s%s", text.Count(len(r.Problems), "problem"), against).
		WithHint("mend them and run this again; --force saves despite any but a secret")
}

func printSkillEdit(p *app.Page, r distilled) {
	if !r.diffShown {
		p.Patch(r.Diff)
	}
	printEditReport(p, r.Evaluation)

	dir := app.ShortPath(r.Path)
	if objection(r.Evaluation) != nil {
		p.Line("Nothing was written. To make the edit anyway, use --apply without --eval.")
		return
	}
	if !r.Written {
		p.Line("This changes %s. Nothing was written: add --apply to make the edit, or --name NAME for a new skill.", dir)
		if r.canRun {
			p.Line("To run it against the present version first, add --eval.")
		}
		return
	}

	target := r.Name
	if !slices.Contains(r.Files, skill.FileName) {
		target = path.Join(dir, r.Files[0])
	}

	p.Line("Edited %s. To undo it: shelf rollback %s", dir, text.ShellWord(target))
}

func printNewSkill(p *app.Page, r *distill.Result, c *transcript.Conversation, opts distillOptions) {
	dir := app.ShortPath(r.Path)
	if opts.DryRun || !r.Draft {
		p.Styled(app.Plain, strings.TrimRight(r.Content, "\r\n")+"\n\n")
	}

	verb := "Wrote"
	if opts.DryRun {
		verb = "Dry run: would write"
	} else if r.InPlace {
		verb = "Kept"
	}

	p.Line("%s %s/SKILL.md (%d tokens on use)", verb, dir, r.Tokens)
	for _, file := range r.Files {
		if file != skill.FileName {
			p.Line("  with %s", file)
		}
	}

	if r.Installed != nil {
		changes.Print(p, r.Installed, false)
	} else if r.Written && !opts.Install {
		p.Line("To install it: shelf add %s", text.ShellWord(dir))
	}

	switch {
	case r.Draft && c != nil:
		p.Line("This is a draft: the record of that conversation. To have it rewritten:")
		p.Line("  %s --model %s --apply", opts.command(c), cmp.Or(writerOf(c), "claude"))
	case len(r.Problems) == 0:
		p.Line("%s", r.Checked())
	}
}
