package notes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/text"
)

// A Draft is the entries of a new note.
type Draft map[Section][]string

// DraftFrom drafts a note of under maxLines from what a conversation shows.
// A transcript does not say what is finished, so the last request is to do, and
// only changed files and commands that worked are done.
func DraftFrom(e *evidence.Evidence) Draft {
	d := Draft{}
	add := func(section Section, entry string) {
		if entry = clip(entry); entry != "" && !slices.Contains(d[section], entry) {
			d[section] = append(d[section], entry)
		}
	}
	say := func(english, chinese string) string {
		if e.Chinese {
			return chinese
		}
		return english
	}
	add(Goal, cmp.Or(e.Goal.Text, e.Title))
	if len(e.Requests) > 0 {
		add(Todo, say("Check that the last request is met: ", "确认最后一个请求已完成：")+e.Requests[len(e.Requests)-1].Text)
	}
	for _, c := range weightiest(e.Commands, 10, func(c evidence.Command) float64 { return c.Weight }) {
		if command := "`" + clip(c.Command) + "`"; c.Verifies {
			add(Criteria, command+say(" passes", " 通过"))
		} else {
			add(Done, say("Ran ", "已运行 ")+command)
		}
	}
	if len(e.Files) > 0 {
		add(Done, say("Changed ", "已修改 ")+text.Some(e.Files, 6))
	}
	for _, s := range weightiest(slices.Concat(e.Corrections, e.Facts), 12, func(s evidence.Statement) float64 { return s.Weight }) {
		switch s.Voice {
		case evidence.User:
			add(Facts, say("The user said: ", "用户说：")+s.Text)
		case evidence.Assistant:
			add(Facts, say("The agent found: ", "助手发现：")+s.Text)
		}
	}
	for _, f := range weightiest(e.Failures, 5, func(f evidence.Failure) float64 { return f.Weight }) {
		if fix := cmp.Or(f.FixCommand, f.Fix); fix != "" {
			add(Facts, "`"+clip(f.Command)+"`"+say(" failed, and was mended by: ", " 失败，解决办法：")+fix)
		}
	}
	for _, r := range weightiest(e.Rejected, 6, func(r evidence.Rejection) float64 { return r.Weight }) {
		if approach := cmp.Or(r.Approach, r.Command); approach != "" && r.Reason != "" && r.Voice != evidence.Tool {
			d[Rejected] = append(d[Rejected], withReason(clip(approach), clip(r.Reason), e.Chinese))
		}
	}
	return d
}

// weightiest keeps up to limit items, in their order.
func weightiest[T any](items []T, limit int, weight func(T) float64) []T {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weight(items[b]), weight(items[a])) })
	var kept []T
	for _, i := range slices.Sorted(slices.Values(order[:min(limit, len(order))])) {
		kept = append(kept, items[i])
	}
	return kept
}

func clip(s string) string {
	runes := []rune(text.Line(s))
	if len(runes) > maxEntry {
		return string(runes[:maxEntry-1]) + "…"
	}
	return string(runes)
}

func (d Draft) render(name string) []byte {
	chinese := hasChinese(name) || slices.ContainsFunc(d[Goal], hasChinese)
	var b strings.Builder
	b.WriteString("# " + name + "\n")
	for _, names := range sections {
		b.WriteString("\n## " + names.section.heading(chinese) + "\n")
		for _, entry := range d[names.section] {
			if entry = text.Line(entry); entry != "" {
				b.WriteString("- " + entry + "\n")
			}
		}
	}
	return []byte(b.String())
}
