package audit

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
	"github.com/shelf-skills/shelf/skill"
)

// A Comparison is how the cost of a project's skills differs from a git ref's.
type Comparison struct {
	Base   string       `json:"base"`
	Before index.Tokens `json:"before"`
	After  index.Tokens `json:"after"`
	Skills []CostChange `json:"skills"` // only those whose cost changed
	Gains  []Gain       `json:"gains"`
}

// A CostChange is one skill's cost on each side; nil where it is absent.
type CostChange struct {
	Name   string        `json:"name"`
	Before *index.Tokens `json:"before"`
	After  *index.Tokens `json:"after"`
}

// Compare measures the project at ref and in the working tree. Skills that the
// ref locks but does not hold are installed in a temporary folder. Where shelf
// installs nothing, the skills that the project offers to others count too.
func Compare(ctx context.Context, opts resolver.Options, ref string) (*Comparison, error) {
	project, err := resolver.Open(opts)
	if err != nil {
		return nil, err
	}

	missing, err := project.Missing()
	if err != nil {
		return nil, err
	}
	if len(missing) > 0 {
		return nil, fault.New(fault.NotInstalled, "cannot measure what is not installed: %s", text.Some(missing, 5)).WithHint("run: shelf install")
	}

	root := project.Root()
	after, err := projectCosts(root)
	if err != nil {
		return nil, err
	}

	var before map[string]measure
	err = withRef(ctx, root, ref, func(exported, scratch string) error {
		opts.Dir = exported
		before, err = costsAtRef(ctx, opts, root, scratch)
		if err != nil {
			return fmt.Errorf("at %s: %w", ref, err)
		}

		installs := fsx.Exists(filepath.Join(root, "shelf.lock")) && len(before)+len(after) > 0
		if installs {
			return nil
		}
		return addAuthored(ctx, before, after, exported, root)
	})
	if err != nil {
		return nil, err
	}
	return newComparison(ref, before, after), nil
}

func newComparison(ref string, before, after map[string]measure) *Comparison {
	c := &Comparison{Base: ref, Before: sumCosts(before), After: sumCosts(after), Skills: []CostChange{}}
	either := maps.Clone(before)
	maps.Copy(either, after)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		if was, is := before[name].cost, after[name].cost; was == nil || is == nil || *was != *is {
			c.Skills = append(c.Skills, CostChange{name, was, is})
		}
	}

	c.Gains = findGains(before, after)
	return c
}

// withRef calls use with a temporary copy of dir as it is at ref, which lies in scratch.
func withRef(ctx context.Context, dir, ref string, use func(exported, scratch string) error) error {
	if ref == "" || strings.HasPrefix(ref, "-") {
		return fault.Usage("%q is not a git ref", ref).WithHint("for example: shelf audit --base origin/main")
	}

	temp, err := os.MkdirTemp("", "shelf-base-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }()

	scratch, err := fsx.Resolve(temp)
	if err != nil {
		return err
	}

	exported, err := exportRef(ctx, dir, ref, scratch)
	if err != nil {
		return err
	}
	return use(exported, scratch)
}

// costsAtRef measures the exported project in opts.Dir.
func costsAtRef(ctx context.Context, opts resolver.Options, root, scratch string) (map[string]measure, error) {
	if fsx.Exists(filepath.Join(opts.Dir, "shelf.toml")) && fsx.Exists(filepath.Join(opts.Dir, "shelf.lock")) {
		if err := installMissing(ctx, opts, root, scratch); err != nil {
			return nil, err
		}
	}
	return projectCosts(opts.Dir)
}

func installMissing(ctx context.Context, opts resolver.Options, root, scratch string) error {
	project, err := resolver.Open(opts)
	if err != nil {
		return err
	}
	if missing, err := project.Missing(); err != nil || len(missing) == 0 {
		return err
	}
	if err := linkSources(root, opts.Dir, scratch); err != nil {
		return err
	}

	dirs, err := home.Find()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dirs.Project(opts.Dir)) }() // the temporary project's history

	// The change that leaves a recalled version has that version in its base.
	_, err = project.Install(ctx, resolver.InstallOptions{Frozen: true, KeepRecalled: true})
	return err
}

func projectCosts(root string) (map[string]measure, error) {
	costs := map[string]measure{}
	if !fsx.Exists(root) {
		return costs, nil
	}

	ix, err := index.Open(root)
	if err != nil {
		return nil, err
	}

	catalog, err := ix.Scan()
	if err != nil {
		return nil, err
	}

	for _, entry := range catalog.Skills {
		bundle, err := skill.LoadAsIs(entry.Dir)
		if err != nil {
			return nil, err
		}

		cost := index.Measure(bundle)
		if entry.Shelved {
			cost.Index = 0
		}

		costs[entry.Name] = measure{&cost, bundle.Capabilities()}
	}

	return costs, nil
}

func sumCosts(costs map[string]measure) (sum index.Tokens) {
	for _, measured := range costs {
		sum.Index += measured.cost.Index
		sum.Body += measured.cost.Body
		sum.Resources += measured.cost.Resources
	}
	return sum
}

func (c *Comparison) costTable() string {
	if len(c.Skills) == 0 {
		return "No change in the cost of skills since " + codeSpan(c.Base) + ".\n"
	}

	var out strings.Builder
	fmt.Fprintf(&out, "Cost of skills since %s, in o200k tokens:\n\n", codeSpan(c.Base))
	out.WriteString("| Skill | Always | On use | Other files |\n|---|--:|--:|--:|\n")
	row := func(label string, was, is index.Tokens) {
		fmt.Fprintf(&out, "| %s | %s | %s | %s |\n", label,
			withChange(was.Index, is.Index), withChange(was.Body, is.Body), withChange(was.Resources, is.Resources))
	}

	for _, s := range c.Skills {
		name := strings.ReplaceAll(codeSpan(s.Name), "|", `\|`)
		switch {
		case s.Before == nil:
			row(name+" (added)", index.Tokens{}, *s.After)
		case s.After == nil:
			row(name+" (removed)", *s.Before, index.Tokens{})
		default:
			row(name, *s.Before, *s.After)
		}
	}

	row("**All skills**", c.Before, c.After)
	return out.String()
}

func withChange(was, is int) string {
	if was == is {
		return fmt.Sprint(is)
	}
	return fmt.Sprintf("%d (%+d)", is, is-was)
}

// codeSpan keeps s from becoming a link, a mention or markup.
func codeSpan(s string) string {
	return "`" + strings.NewReplacer("`", "'", `\`, "/").Replace(text.Line(s)) + "`"
}
