package notes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// maxLines is the length past which a note should be trimmed.
const maxLines = 80

const (
	maxEntry         = 300  // characters of one entry in a prompt
	maxReminderBytes = 1800 // bytes
	// BriefSize is the most bytes that [Note.Brief] gives.
	BriefSize = 4500
)

// A Note is one task's file.
type Note struct {
	Name     string               `json:"name"`
	Path     string               `json:"path"` // slash-separated, from the project's root
	Hash     string               `json:"hash"`
	Updated  time.Time            `json:"updated"`
	Active   bool                 `json:"active,omitempty"` // set by [Book.List]
	Title    string               `json:"title,omitempty"`
	Entries  map[Section][]string `json:"entries"`
	Warnings []string             `json:"warnings,omitempty"`
	Text     string               `json:"text"` // the whole file, decoded

	doc *document
}

func (n *Note) fill(d *document) {
	n.doc, n.Title, n.Text, n.Entries = d, d.title, d.String(), map[Section][]string{}
	for _, e := range d.entries {
		n.Entries[e.section] = append(n.Entries[e.section], e.text)
	}

	if count := len(n.Entries[Doing]); count > 1 {
		n.Warnings = append(n.Warnings, fmt.Sprintf("%s has %d steps in progress; keep one with: shelf notes start --switch STEP", n.Path, count))
	}
	if len(d.lines) > maxLines {
		n.Warnings = append(n.Warnings, fmt.Sprintf("%s has %d lines, over %d: %s", n.Path, len(d.lines), maxLines, d.trimAdvice()))
	}
}

// trimAdvice says which lines to cut, the least useful first, to bring the note within
// maxLines.
func (d *document) trimAdvice() string {
	size, other := map[Section]int{}, len(d.lines)
	for _, e := range d.entries {
		size[e.section] += e.end - e.start
		other -= e.end - e.start
	}

	size[""] = other - 2*len(d.headings)
	var advice []string
	excess := len(d.lines) - maxLines
	for _, cut := range []struct {
		section Section
		how     string
	}{
		{Done, "fold the done steps into one line"},
		{"", "move code, logs and other sections to a file of their own"},
		{Facts, "drop facts that no longer matter, and keep lasting ones with shelf memory add"},
		{Todo, "move later steps to a new note"},
		{Rejected, "merge similar rejected approaches"},
	} {
		if lines := size[cut.section]; excess > 0 && lines > 2 {
			advice = append(advice, fmt.Sprintf("%s (%d lines)", cut.how, lines))
			excess -= lines - 1
		}
	}

	return cmp.Or(strings.Join(advice, "; "), "split the task into several notes")
}

// Summary is the goal on one line, or else the title.
func (n *Note) Summary() string { return cmp.Or(strings.Join(n.Entries[Goal], " "), n.Title) }

// Finished reports whether the note has done steps, and no open ones.
func (n *Note) Finished() bool {
	return len(n.Entries[Done]) > 0 && len(n.doc.in(Todo, Doing, Blocked)) == 0
}

// Recite gives the goal, the step in progress and the blocks, as lines that are
// safe in a prompt. With no step in progress it names the next one.
func (n *Note) Recite() string {
	lines := n.labelled(Goal, []string{n.Summary()})
	lines = append(lines, n.labelled(Doing, n.Entries[Doing])...)
	if todo := n.Entries[Todo]; len(n.Entries[Doing]) == 0 && len(todo) > 0 {
		lines = append(lines, n.labelled(Todo, todo[:1])...)
	}
	return fit(append(lines, n.labelled(Blocked, n.Entries[Blocked])...), maxReminderBytes)
}

// Brief is the note for a new context window, as lines that are safe in a
// prompt. One that is too long keeps the entries that matter most.
func (n *Note) Brief() string {
	var lines []string
	for _, line := range n.doc.lines {
		line = text.Inert(line, BriefSize)
		if line != "" {
			lines = append(lines, line)
		}
	}

	if whole := strings.Join(lines, "\n"); len(whole) <= BriefSize {
		return whole
	} else if len(n.Entries) == 0 {
		return fit(lines, BriefSize)
	}

	var later []string
	lines = n.labelled(Goal, []string{n.Summary()})
	for _, section := range []Section{Doing, Blocked, Criteria, Todo, Rejected, Facts, Done} {
		all := n.labelled(section, n.Entries[section])
		if section == Done {
			slices.Reverse(all)
		}

		share := min(len(all), 3) // so that one long section cannot crowd out the rest
		lines, later = append(lines, all[:share]...), append(later, all[share:]...)
	}
	return fit(append(lines, later...), BriefSize)
}

func (n *Note) labelled(section Section, entries []string) (lines []string) {
	for _, entry := range entries {
		if entry != "" {
			lines = append(lines, section.heading(n.doc.chinese)+": "+text.Inert(entry, maxEntry))
		}
	}
	return lines
}

// fit joins the first lines that fit in size bytes, and counts the rest.
func fit(lines []string, size int) string {
	size -= len("(1000000 more lines: shelf notes show)")
	for i, line := range lines {
		size -= len(line) + 1
		if size < 0 {
			lines = append(lines[:i:i], fmt.Sprintf("(%s: shelf notes show)", text.Count(len(lines)-i, "more line")))
			break
		}
	}
	return strings.Join(lines, "\n")
}
