package publishcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver"
	"github.com/shelf-skills/shelf/skill"
)

func newPublishCmd(a *app.App) *cobra.Command {
	opts := registry.PublishOptions{BaseOf: resolver.BaseOf, MembersOf: resolver.MembersOf, EvaluationOf: latestEvaluation}
	var all, fromLock bool
	var keyFile string
	cmd := &cobra.Command{
		Use:        "publish [DIR]",
		Short:      "Publish a skill, a set, or a tree of them, to a registry",
		SuggestFor: []string{"push", "upload", "release"},
		Example: `  shelf publish skills/release-notes
  shelf publish skills --all --bump patch --registry ghcr.io/acme/skills
  shelf publish --from-lock --registry /media/usb/skills`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if fromLock {
				if err := checkFromLock(cmd, args, opts); err != nil {
					return err
				}
				return publishFromLock(cmd.Context(), a, opts)
			}

			dir := "."
			if len(args) > 0 {
				dir = args[0]
			}
			if err := cmdutil.RefuseAddress(cmd, dir); err != nil {
				return err
			}

			opts.Registry, err = a.RegistryLocation(opts.Registry)
			if err != nil {
				return err
			}

			if cmd.Flags().Changed("key") {
				opts.Key, err = signingKey(cmd.Context(), a, keyFile)
				if err != nil {
					return err
				}
			}

			opts.FindGains = opts.DryRun
			if !all {
				published, err := a.Client().Publish(cmd.Context(), dir, opts)
				if err != nil {
					return err
				}
				return reportPublished(a, []*registry.Publication{published}, nil, opts)
			}

			opts.Progress = func(done, total int) { a.ShowProgress("publishing", done, total) }
			published, err := a.Client().PublishAll(cmd.Context(), dir, opts)
			if err != nil {
				return err
			}

			var gone []registry.CatalogEntry
			if opts.DryRun {
				gone, err = a.Client().Gone(cmd.Context(), opts.Registry, dir, published)
				if err != nil {
					a.Warn("cannot tell which published skills are gone: %v", err)
				}
			}
			return reportPublished(a, published, gone, opts)
		},
	}

	cmd.Flags().StringVar(&opts.Registry, "registry", "", "publish to `REGISTRY`: host/namespace, or a folder")
	cmd.Flags().StringVar(&opts.Version, "version", "", "publish as `VERSION`, whatever the frontmatter says")
	cmd.Flags().StringVar(&opts.Bump, "bump", "", "if the content changed, raise the highest stable version's `PART`: major, minor or patch")
	complete.Flag(a, cmd, "bump", complete.OneOf("major", "minor", "patch"))
	cmd.Flags().StringVar(&keyFile, "key", "", "sign with the private key in `FILE`, from shelf keygen or cosign")
	cmd.Flags().BoolVar(&all, "all", false, "publish every skill under DIR")
	cmd.Flags().BoolVar(&fromLock, "from-lock", false, "copy all that the project has locked to --registry, for SHELF_MIRROR")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show what would be published, and write nothing")
	cmd.Flags().BoolVar(&opts.NoProvenance, "no-provenance", false, "do not record the git repository, folder and commit")
	cmdutil.HiddenTextFlag(cmd, &opts.AllowHiddenText)
	cmdutil.NetworkFlags(a, cmd)
	return cmd
}

type publishReport struct {
	Registry string                  `json:"registry"`
	DryRun   bool                    `json:"dry_run"`
	Skills   []*registry.Publication `json:"skills"`
	Gone     []registry.CatalogEntry `json:"gone,omitempty"` // in a dry run of a tree
}

func reportPublished(a *app.App, skills []*registry.Publication, gone []registry.CatalogEntry, opts registry.PublishOptions) error {
	report := publishReport{opts.Registry, opts.DryRun, skills, gone}
	return reportOutcomes(a, report, report.render)
}

// reportOutcomes prints a report, and fails if one of its skills did.
func reportOutcomes(a *app.App, report publishReport, render func(*app.Page)) error {
	skills := report.Skills
	var failures []*registry.Publication
	for _, skill := range skills {
		a.WarnAll(skill.Warnings)
		if skill.Err != nil {
			failures = append(failures, skill)
		}
	}

	if err := a.Print(report, render); err != nil {
		return err
	}
	if len(failures) == 0 {
		return nil
	}

	// A cause that many share, such as a missing login, is told once.
	names := map[string][]string{}
	for _, failure := range failures {
		names[failure.Reason] = append(names[failure.Reason], failure.Name)
	}

	for _, failure := range failures {
		if sharing := names[failure.Reason]; sharing[0] == failure.Name {
			a.PrintError(fmt.Errorf("%s: %w", text.Some(sharing, 3), failure.Err))
		}
	}
	return fault.New(fault.PublishFailed, "%d of %s could not be published", len(failures), text.Count(len(skills), "skill"))
}

func (r publishReport) render(p *app.Page) {
	verb := "published"
	if r.DryRun {
		verb = "would publish"
	}

	count := map[registry.Status]int{}
	for _, skill := range r.Skills {
		count[skill.Status]++
		nothingToDo := skill.Status == registry.Unchanged && !skill.Signed && skill.Evaluation.IsZero() && len(skill.LeftOut) == 0
		if r.DryRun && len(r.Skills) > 1 && nothingToDo {
			continue
		}

		switch skill.Status {
		case registry.Published:
			p.Styled(app.Green, verb)
			p.Line(" %s %s to %s (%s)", skill.Name, skill.Version, skill.Repository, contents(skill))
			r.renderDetails(p, skill)
		case registry.Unchanged:
			p.Styled(app.Dim, "unchanged")
			p.Line(" %s %s is already in %s", skill.Name, skill.Version, r.Registry)
			renderLeftOut(p, skill.LeftOut)
		case registry.Skipped:
			p.Styled(app.Yellow, "skipped")
			p.Line(" %s: %s", text.Line(skill.Dir), text.Line(skill.Reason))
		}

		renderEvaluation(p, skill.Evaluation, r.DryRun)
		if skill.Signed && r.DryRun {
			p.Line("  would sign with key %s", skill.Key)
		} else if skill.Signed {
			p.Line("  signed with key %s", skill.Key)
		}
	}

	renderGone(p, r.Gone)
	if len(r.Skills) > 1 {
		if r.DryRun {
			verb = "to publish"
		}
		p.Line("%d %s, %d unchanged, %d skipped, %d failed", count[registry.Published], verb, count[registry.Unchanged], count[registry.Skipped], count[registry.Failed])
	}
}

func (r publishReport) renderDetails(p *app.Page, skill *registry.Publication) {
	if len(r.Skills) == 1 {
		p.Line("  digest: %s", skill.Digest)
	}

	renderProvenance(p, skill)
	if r.DryRun {
		renderFiles(p, skill)
	}
	renderLeftOut(p, skill.LeftOut)
	renderGains(p, skill.Gained)
}

func contents(published *registry.Publication) string {
	if published.Set {
		return "a set"
	}
	return text.Count(len(published.Files), "file")
}

func renderGains(p *app.Page, gained []skill.Capability) {
	for _, gain := range skill.Summarize(gained) {
		p.Styled(app.Yellow, "  gains "+gain)
		p.Line("")
	}
}

func renderLeftOut(p *app.Page, leftOut []skill.LeftOut) {
	for _, left := range leftOut {
		p.Line("  left out: %s (%s)", text.Line(left.Path), left.Reason)
	}
}
