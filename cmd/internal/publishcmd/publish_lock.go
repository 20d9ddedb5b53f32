package publishcmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
)

// checkFromLock refuses what has no meaning for a copy, which is never altered.
func checkFromLock(cmd *cobra.Command, args []string, opts registry.PublishOptions) error {
	if len(args) > 0 {
		return fault.Usage("--from-lock copies a project's lock, and takes no folder").
			WithHint("name the project with: shelf -C %s publish --from-lock", text.ShellWord(args[0]))
	}
	if opts.Registry == "" {
		return fault.Usage("--from-lock needs a registry to copy to").WithHint("add --registry HOST/NAMESPACE, or --registry ./FOLDER")
	}

	for _, name := range []string{"version", "bump", "key", "all", "no-provenance"} {
		flag := cmd.Flags().Lookup(name)
		if flag != nil && flag.Value.String() != flag.DefValue {
			return fault.Usage("--from-lock copies each version as it is, so it takes no --%s", name).WithHint("leave out --%s", name)
		}
	}
	return nil
}

func publishFromLock(ctx context.Context, a *app.App, opts registry.PublishOptions) (err error) {
	opts.Registry, err = a.RegistryLocation(opts.Registry)
	if err != nil {
		return err
	}

	a.Registry = "" // it is where the copies go, not where the project's names live
	project, err := a.Project()
	if err != nil {
		return err
	}

	copies, err := project.PublishLocked(ctx, opts)
	if err != nil {
		return err
	}

	report := copyReport{Registry: opts.Registry, DryRun: opts.DryRun, Skills: copies}
	return reportOutcomes(a, publishReport(report), report.render)
}

// A copyReport has the JSON of a publishReport, and its own text.
type copyReport publishReport

func (r copyReport) render(p *app.Page) {
	verb, total := "copied", "copied"
	if r.DryRun {
		verb, total = "would copy", "to copy"
	}

	count := map[registry.Status]int{}
	for _, skill := range r.Skills {
		count[skill.Status]++
		switch skill.Status {
		case registry.Published:
			p.Styled(app.Green, verb)
			p.Line(" %s to %s", text.Line(skill.Name+" "+skill.Version), skill.Repository)
		case registry.Skipped:
			p.Styled(app.Yellow, "skipped")
			p.Line(" %s: %s", skill.Name, skill.Reason)
		}
	}

	p.Line("%d %s, %d unchanged, %d skipped, %d failed", count[registry.Published], total, count[registry.Unchanged], count[registry.Skipped], count[registry.Failed])
	if !r.DryRun && count[registry.Failed] == 0 {
		p.Line("Install from the copy with: SHELF_MIRROR=%s shelf install --frozen", text.ShellWord("*="+r.Registry))
	}
}
