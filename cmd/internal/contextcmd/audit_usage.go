package contextcmd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// usageFlags choose the conversations that uses are counted in.
type usageFlags struct {
	paths []string
	since string
}

func (f *usageFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.paths, "transcripts", nil, "count uses in the file or folder `PATH`, not in this project's conversations")
	cmd.Flags().StringVar(&f.since, "since", "", "count uses from `WHEN`: 12h, 30d, 8w or a date")
}

func (f usageFlags) history(dirs home.Dirs) (history *audit.History, err error) {
	history = &audit.History{}
	for _, path := range f.paths {
		history.Paths = append(history.Paths, dirs.Expand(path))
	}

	if f.since != "" {
		history.Since, err = parseSince(f.since)
	}
	return history, err
}

func parseSince(typed string) (time.Time, error) {
	for suffix, hours := range map[string]time.Duration{"h": 1, "d": 24, "w": 7 * 24} {
		digits, ok := strings.CutSuffix(typed, suffix)
		n, err := strconv.ParseUint(digits, 10, 13) // 13 bits of weeks fit a Duration
		if ok && err == nil {
			return time.Now().Add(-time.Duration(n) * hours * time.Hour), nil
		}
	}

	date, err := time.ParseInLocation(time.DateOnly, typed, time.Local)
	if err != nil {
		return date, fault.Usage("%q is not an age or a date", typed).WithHint("for example: --since 30d or --since 2026-01-31")
	}
	return date, nil
}

// unusedSkills names the skills that shelve --unused acts on.
func unusedSkills(ctx context.Context, a *app.App, project *resolver.Project, flags usageFlags) ([]string, error) {
	if a.Global && len(flags.paths) == 0 {
		return nil, fault.Usage("your own skills are used in every project, so say which conversations to judge by").
			WithHint("for example: shelf shelve --unused --global --transcripts ~/.claude/projects")
	}

	dirs, err := home.Find()
	if err != nil {
		return nil, err
	}

	history, err := flags.history(dirs)
	if err != nil {
		return nil, err
	}

	report, err := audit.Run(ctx, audit.Options{Root: project.Root(), Home: dirs.User, Cache: dirs.Cache, History: history})
	if err != nil {
		return nil, err
	}

	for _, warning := range report.Warnings {
		a.Warn("%s", text.Line(warning))
	}

	if unread := report.Usage.Unread; len(unread) > 0 {
		return nil, fault.New(fault.UnreadTranscripts, "no skill can be called unused, since %s could not be read in full", text.Count(len(unread), "file")).
			WithHint("do as the warnings say, judge by other conversations with --since or --transcripts, or shelve by name")
	}

	if !report.HasUsage() {
		hint := "name some with --transcripts PATH, or shelve by name"
		if flags.since != "" {
			hint = "try an earlier --since, or " + hint
		}
		return nil, fault.New(fault.NoTranscripts, "there are no transcripts to tell unused skills by").WithHint("%s", hint)
	}

	locked, err := project.List(ctx)
	if err != nil {
		return nil, err
	}

	a.Note("%s", report.Usage.Summary())
	noteNeverListed(a, report)
	names, handMade := report.ToShelve(locked)
	if len(handMade) > 0 {
		a.Warn("unused, but hand-made, so left listed: %s", text.Line(text.Some(handMade, 10)))
	}
	return names, nil
}

// noteNeverListed names the skills that had no chance to be used.
func noteNeverListed(a *app.App, report *audit.Report) {
	var names []string
	for _, s := range report.Skills {
		if s.Scope == audit.ScopeProject && s.AlwaysOn > 0 && s.ListedIn+s.Uses == 0 {
			names = append(names, s.Name)
		}
	}

	if len(names) > 0 {
		a.Note("Not judged, since no conversation listed them: %s", text.Line(text.Some(names, 10)))
	}
}

func printUsage(p *app.Page, r *audit.Report) {
	if r.Usage == nil {
		return
	}

	p.Line("\n%s.", r.Usage.Summary())
	if !r.HasUsage() {
		return
	}

	unused := ""
	if len(r.Usage.Unread) == 0 {
		unused = fmt.Sprintf(", %d of them for skills never used", r.Usage.UnusedTokens)
	}

	p.Line("Listing the skills took about %d tokens%s; uses loaded about %d.", r.Usage.ListedTokens, unused, r.Usage.LoadedTokens)
	const shown = 30

	skills := slices.Clone(r.Skills)
	slices.SortStableFunc(skills, func(a, b audit.Skill) int { return b.Uses - a.Uses })
	var rows [][]string
	for _, s := range skills[:min(len(skills), shown)] {
		uses := strconv.Itoa(s.Uses)
		if s.InferredUses > 0 {
			uses = fmt.Sprintf("(%d inferred) %s", s.InferredUses, uses)
		}
		rows = append(rows, []string{app.Clip(s.Name, 40), uses, r.Usage.LastDay(s), strconv.Itoa(s.ListedTokens), strconv.Itoa(s.LoadedTokens)})
	}

	if len(rows) > 0 {
		p.Line("")
		p.Table([]string{"SKILL", ">USES", "LAST USED", ">LISTED", ">LOADED"}, rows)
	}

	if more := len(skills) - len(rows); more > 0 {
		p.Line("and %d more; see all with --json or --html FILE", more)
	}

	var unknown []string
	for _, name := range slices.Sorted(maps.Keys(r.UnknownUses)) {
		unknown = append(unknown, fmt.Sprintf("%s (%d)", app.Clip(name, 60), r.UnknownUses[name]))
	}

	if len(unknown) > 0 {
		p.Line("Used, but not installed: %s", text.Line(text.Some(unknown, 8)))
	}
}
