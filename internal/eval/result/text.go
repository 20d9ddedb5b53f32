package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// shownInText bounds each list on a terminal. The page and the JSON have all.
const shownInText = 5

// A row is one line of a table that compares the arms.
type row struct{ Label, With, Base string }

// Text is the report for a terminal. What came from a skill or an agent is escaped.
func (r Report) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\n", text.Line(r.subject()))

	if r.With.Runs+r.Base.Runs > 0 {
		r.writeTable(&out)
	}

	writeList(&out, "Errors, not counted as misses:", r.errorLines())
	writeList(&out, "These checks pass in both arms, so they say nothing about the skill:", r.passInBothLines())
	for _, note := range r.notes() {
		fmt.Fprintf(&out, "%s\n", note)
	}

	fmt.Fprintf(&out, "%s. %s\n", r.headline(), r.Reason)
	return out.String()
}

func (r Report) writeTable(out *strings.Builder) {
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	blank := []row{{}}
	for _, line := range slices.Concat([]row{r.heading()}, r.caseRows(), blank, r.totalRows()) {
		fmt.Fprintf(table, "%s\t%s\t%s\n", text.Clip(text.Line(line.Label), 40), line.With, text.Line(line.Base))
	}
	_ = table.Flush() // a strings.Builder cannot fail

	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(out, strings.TrimRight(line, " \n"))
	}
	out.WriteString("\n")
}

func writeList(out *strings.Builder, title string, lines []string) {
	if len(lines) == 0 {
		return
	}

	fmt.Fprintln(out, title)
	for _, line := range lines[:min(len(lines), shownInText)] {
		fmt.Fprintf(out, "  %s\n", text.Clip(text.Line(line), 400))
	}
	if len(lines) > shownInText {
		fmt.Fprintf(out, "  and %d more\n", len(lines)-shownInText)
	}
	out.WriteString("\n")
}

func (r Report) subject() string {
	subject := strings.TrimSpace(r.Skill+" "+r.Version) + " in " + r.Agent
	if r.Model != "" {
		subject += " (" + r.Model + ")"
	}
	return subject + ": " + text.Count(len(r.Cases), "case") + ", " + text.Count(len(r.Runs), "run")
}

func (r Report) headline() string {
	if r.Verdict == NoVerdict {
		return "No verdict"
	}
	return "Verdict: " + string(r.Verdict)
}

func (r Report) heading() row {
	if r.Baseline() == WithoutSkill {
		return row{"", "With skill", "Without"}
	}
	return row{"", "This version", cmp.Or(r.Against, "Old version")}
}

func (r Report) caseRows() []row {
	var rows []row
	for _, c := range r.Cases {
		rows = append(rows, row{c.Name, percent(c.With), percent(c.Base)})
	}
	return rows
}

func (r Report) totalRows() []row {
	var rows []row
	add := func(label string, cell func(Totals) string) {
		rows = append(rows, row{label, cell(r.With), cell(r.Base)})
	}

	if r.Difference.Cases > 0 {
		add("Pass rate", func(t Totals) string { return percent(&t.PassRate) })
	}
	add("Skill loaded", func(t Totals) string { return fmt.Sprintf("%d of %d", t.Loaded, t.Runs) })
	add("Tokens a run", func(t Totals) string { return t.perRun("%.0f", t.Tokens) })
	add("Time a run", func(t Totals) string { return t.perRun("%.1fs", t.Seconds) })
	add("Cost of runs", Totals.dollars)
	if len(r.Errors) > 0 {
		add("Errors", func(t Totals) string { return fmt.Sprint(t.Errors) })
	}
	return rows
}

func (t Totals) perRun(format string, value float64) string {
	if t.Runs == 0 {
		return "-"
	}
	return fmt.Sprintf(format, value)
}

func (t Totals) dollars() string {
	switch {
	case t.Cost == nil:
		return "not reported"
	case *t.Cost > 0 && *t.Cost < 0.01:
		return "under $0.01"
	default:
		return fmt.Sprintf("$%.2f", *t.Cost)
	}
}

func percent(rate *float64) string {
	if rate == nil {
		return "-"
	}
	return fmt.Sprintf("%d%%", points(*rate))
}

// errorLines has one line for each cause, since one cause often fails every run.
func (r Report) errorLines() []string {
	var causes []Failure
	counts := map[Failure]int{}
	for _, failed := range r.Errors {
		if counts[failed.Failure] == 0 {
			causes = append(causes, failed.Failure)
		}
		counts[failed.Failure]++
	}

	var lines []string
	for _, cause := range causes {
		lines = append(lines, text.Count(counts[cause], "run")+": "+cmp.Or(cause.Message, cause.Kind))
	}
	return lines
}

func (r Report) passInBothLines() []string {
	var lines []string
	for _, check := range r.PassInBoth {
		lines = append(lines, check.Case+": "+check.Text)
	}
	return lines
}

// notes are the sentences to read before the verdict.
func (r Report) notes() []string {
	var notes []string
	if r.With.Runs > 0 && r.With.Loaded == 0 {
		notes = append(notes, "The agent was never seen to load the skill: test its description with --triggers.")
	}
	if r.Verdict == NoVerdict {
		return notes
	}

	d := r.Difference
	if ungraded := len(r.Cases) - d.Cases; ungraded > 0 {
		notes = append(notes, fmt.Sprintf("Left out for having no checks: %s.", text.Count(ungraded, "case")))
	}
	return append(notes, fmt.Sprintf("Paired difference: %+d points (95%% interval %+d to %+d).", points(d.Mean), points(d.Low), points(d.High)))
}
