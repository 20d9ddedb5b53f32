package cli

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/distill"
	"github.com/shelf-skills/shelf/skill"
)

func (a *app) printDistilled(r *distill.Result, c *transcript.Conversation, opts distillOptions) error {
	for _, warning := range r.Warnings {
		a.warn("%s", warning)
	}

	for _, dropped := range r.Dropped {
		a.warn("left out %s", dropped)
	}

	if r.Installed != nil {
		for _, warning := range r.Installed.Warnings {
			if !r.Draft || !strings.Contains(warning, "this is a draft") { // the report says so
				a.warn("%s", warning)
			}
		}
	}

	err := a.print(r, func(p *page) {
		for _, problem := range r.Problems {
			p.line("%s", problem)
		}
		switch {
		case r.Refused:
		case r.Outcome == distill.None:
			p.line("Nothing was written: %s.", r.Reason)
		case r.Outcome == distill.Edit:
			printSkillEdit(p, r)
		default:
			printNewSkill(p, r, c, opts)
		}
	})

	if err != nil || !r.Refused {
		return err
	}

	against := ""
	if c != nil {
		against = ", checked against the conversation " + text.ShellWord(conversationTitle(c))
	}

	return fault.Check(fault.Problems, "nothing was written: the skill has %s%s", text.Count(len(r.Problems), "problem"), against).
		WithHint("mend them and run this again; --force saves despite any but a secret")
}

func printSkillEdit(p *page, r *distill.Result) {
	p.patch(r.Diff)
	dir := nearby(r.Path)
	if !r.Written {
		p.line("This changes %s. Nothing was written: add --apply to make the edit, or --name NAME for a new skill.", dir)
		return
	}

	target := r.Name
	if !slices.Contains(r.Files, skill.FileName) {
		target = path.Join(dir, r.Files[0])
	}

	p.line("Edited %s. To undo it: shelf rollback %s", dir, text.ShellWord(target))
}

func printNewSkill(p *page, r *distill.Result, c *transcript.Conversation, opts distillOptions) {
	dir := nearby(r.Path)
	if opts.DryRun || !r.Draft {
		p.styled(plain, strings.TrimRight(r.Content, "\r\n")+"\n\n")
	}

	verb := "Wrote"
	if opts.DryRun {
		verb = "Dry run: would write"
	} else if r.InPlace {
		verb = "Kept"
	}

	p.line("%s %s/SKILL.md (%d tokens on use)", verb, dir, r.Tokens)
	for _, file := range r.Files {
		if file != skill.FileName {
			p.line("  with %s", file)
		}
	}

	if r.Installed != nil {
		printReport(p, r.Installed)
	} else if r.Written && !opts.Install {
		p.line("To install it: shelf add %s", text.ShellWord(dir))
	}

	switch {
	case r.Draft && c != nil:
		p.line("This is a draft: the record of that conversation. To have it rewritten:")
		p.line("  %s --model %s --apply", opts.command(c), cmp.Or(writerOf(c), "claude"))
	case len(r.Problems) == 0:
		p.line("%s", r.Checked())
	}
}
