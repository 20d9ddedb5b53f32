package installcmd

import (
	"cmp"
	"context"
	"strings"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// applyEdits is diff --apply.
func applyEdits(ctx context.Context, a *app.App, args []string, checkout string, opts resolver.SendOptions) error {
	if len(args) != 1 || strings.ContainsAny(args[0], "@#") || checkout == "" {
		return fault.Usage("--apply takes one skill's edits to a folder: shelf diff NAME --apply CHECKOUT")
	}

	project, err := a.Project()
	if err != nil {
		return err
	}

	sent, err := project.SendEdits(ctx, args[0], checkout, opts)
	if err != nil {
		return err
	}

	if len(sent.LeftOut) > 0 {
		a.Warn("%s also has %s, which stays here", sent.Name, text.Some(sent.LeftOut, 10))
	}
	if len(sent.Conflicts) > 0 {
		a.Warn("conflicts to resolve in %s: %s", sent.Path, text.Some(sent.Conflicts, 10))
	}
	return a.Print(sent, func(p *app.Page) { printSent(p, sent) })
}

func printSent(p *app.Page, sent *resolver.Sent) {
	name, path := text.Line(sent.Name), text.Line(sent.Path)
	switch {
	case len(sent.Files) == 0:
		p.Line("Nothing to change: %s lacks none of your edits of %s", path, name)
		return
	case sent.DryRun:
		p.Line("Dry run, nothing written: your edits of %s would go to %s", name, path)
	default:
		p.Line("Applied your edits of %s to %s; review and commit them there", name, path)
	}

	for _, file := range sent.Files {
		p.Line("  %-8s %s", file.Status, text.Line(file.Path))
	}
}

// noteSources says where edits belong.
func noteSources(a *app.App, diffs []resolver.Diff) {
	noted := map[string]bool{}
	for _, diff := range diffs {
		if diff.To == "" && !noted[diff.Name] {
			noted[diff.Name] = true
			source := cmp.Or(text.Line(diff.Repository), diff.Source)
			a.Note("%s comes from %s; to carry your edits to its source: shelf diff %s --apply CHECKOUT", diff.Name, source, text.ShellWord(diff.Name))
		}
	}
}
