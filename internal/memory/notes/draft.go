package notes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/rank"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Draft is the entries of a new note.
type Draft map[Section][]string

// DraftFrom drafts a note of under maxLines from a conversation. A transcript does not
// say what is finished or true. So later requests become steps to check, only changed
// files and successful commands count as done, and no facts are listed.
func DraftFrom(r *record.Record) Draft {
	const maxRequests, maxCommands, maxRefusals = 25, 10, 6

	chinese := hasChinese(r.Request())
	localize := func(english, translated string) string {
		if chinese {
			return translated
		}
		return english
	}

	d := Draft{}
	add := func(section Section, entry string) {
		if entry != "" && !slices.Contains(d[section], entry) {
			d[section] = append(d[section], entry)
		}
	}

	add(Goal, entryLine(cmp.Or(r.Request(), r.Title)))

	for _, entry := range r.Entries {
		isShortCommand := entry.Kind == record.Command && len(entry.Text) < maxEntry/2 && !strings.Contains(entry.Text, "\n")
		isLaterTurn := entry.Kind == record.User && entry.Text != r.Request()

		switch {
		case isLaterTurn && len(rank.Terms(entryLine(entry.Text))) > 1: // one word, such as "yes", is no step
			add(Todo, entryLine(localize("Check that this is met: ", "确认已做到：")+firstParagraph(entry.Text)))
		case isShortCommand && entry.Outcome == transcript.Succeeded:
			add(Done, localize("Ran `", "已运行 `")+entry.Text+"`")
		case isShortCommand && entry.Outcome == transcript.Refused:
			add(Rejected, withReason("`"+entry.Text+"`", localize("The user refused it", "用户拒绝了"), chinese))
		}
	}

	for section, limit := range map[Section]int{Todo: maxRequests, Done: maxCommands, Rejected: maxRefusals} {
		if extra := len(d[section]) - limit; extra > 0 {
			d[section] = append(d[section][extra:], fmt.Sprintf(localize("(%d earlier ones are only in the transcript)", "（更早的 %d 条见对话记录）"), extra))
		}
	}

	var files []string
	for _, file := range r.Files {
		files = append(files, file.Path)
	}

	if len(files) > 0 {
		add(Done, entryLine(localize("Changed ", "已修改 ")+text.Some(files, 6)))
	}
	return d
}

// firstParagraph leaves out what follows a blank line or a code fence, where
// pasted output usually is.
func firstParagraph(turn string) string {
	turn = strings.TrimSpace(text.LF(turn))
	for _, end := range []string{"\n\n", "\n```"} {
		if before, _, found := strings.Cut(turn, end); found {
			turn = before + " …"
		}
	}
	return turn
}

// entryLine makes s one line that is short enough for an entry.
func entryLine(s string) string { return text.Clip(text.Line(s), maxEntry) }

func (d Draft) render(name string) []byte {
	chinese := hasChinese(name) || slices.ContainsFunc(d[Goal], hasChinese)
	var b strings.Builder
	b.WriteString("# " + name + "\n")
	for _, names := range sections {
		b.WriteString("\n## " + names.section.heading(chinese) + "\n")
		for _, entry := range d[names.section] {
			entry = text.Line(entry)
			if entry != "" {
				b.WriteString("- " + entry + "\n")
			}
		}
	}
	return []byte(b.String())
}
