package dream

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/agent/model"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory"
)

// A section is material under a heading, which is repeated if a part ends inside it.
type section struct {
	heading string
	items   []string
}

// conversationSections gives every turn, the oldest conversation first. A
// resumed copy adds only what is new in it.
func conversationSections(threads []thread) []section {
	const mostCommands = 8

	threads = slices.Clone(threads)
	slices.SortStableFunc(threads, func(a, b thread) int { return a[0].Time.Compare(b[0].Time) })
	recurring := recurringCommands(threads)

	var sections []section
	for _, t := range threads {
		shown := map[string]bool{}
		for _, s := range t {
			var items, commands []string
			for _, turn := range s.Turns {
				if !shown[turn.Text] {
					items = append(items, turnItem(turn))
				}
			}

			for _, turn := range s.Turns {
				shown[turn.Text] = true
			}

			if len(items) == 0 {
				continue
			}

			for _, command := range s.Commands {
				if recurring[command.Text] != nil && len(commands) < mostCommands {
					commands = append(commands, command.Text)
				}
			}

			if len(commands) > 0 {
				items = append(items, "(among the commands that the agent ran: `"+strings.Join(commands, "`, `")+"`)\n")
			}

			sections = append(sections, section{heading(s, t[0]), items})
		}
	}

	return sections
}

func heading(s, first *Source) string {
	line := "\n## Conversation " + s.id()
	if !s.Time.IsZero() {
		line += ", " + s.Time.Format(time.DateOnly)
	}
	if s != first {
		line += ", counts as one with " + first.id()
	}
	if len(s.Skills) > 0 {
		line += ", used the skills " + abridge(strings.Join(s.Skills, ", "), 200)
	}
	return line + "\n"
}

func turnItem(turn passage) string {
	item := fmt.Sprintf("[%d] %s\n", turn.Line, indent(turn.Text))
	if turn.After != "" {
		item = "(agent: " + turn.After + ")\n" + item
	}
	return item
}

// indent indents every line but the first, so that none looks like a heading or a
// turn.
func indent(s string) string {
	return strings.ReplaceAll(strings.TrimSpace(text.LF(s)), "\n", "\n  ")
}

// pack splits the sections into parts of at most room tokens each.
func pack(sections []section, room int) []string {
	var parts []string
	var part strings.Builder
	used := 0
	for _, s := range sections {
		headingCost := model.Estimate(s.heading)
		needsHeading := true
		for _, item := range s.items {
			for _, piece := range splitToFit(item, room-headingCost) {
				cost := model.Estimate(piece)
				if used > 0 && used+headingCost+cost > room {
					parts = append(parts, part.String())
					part.Reset()
					used, needsHeading = 0, true
				}

				if needsHeading {
					part.WriteString(s.heading)
					used, needsHeading = used+headingCost, false
				}

				part.WriteString(piece)
				used += cost
			}
		}
	}

	return append(parts, part.String())
}

// splitToFit halves an item until each piece fits. Each keeps the turn's line number.
func splitToFit(item string, room int) []string {
	const smallest = 100 // tokens

	if model.Estimate(item) <= max(room, smallest) {
		return []string{item}
	}

	label := " "
	if first, _, _ := strings.Cut(item, " "); strings.HasPrefix(first, "[") {
		label = first
	}

	runes := []rune(item)
	cut := len(runes) / 2
	if space := slices.Index(runes[cut:cut+min(cut/2, 40)], ' '); space > 0 {
		cut += space
	}
	return slices.Concat(splitToFit(string(runes[:cut])+"\n", room), splitToFit(label+" "+string(runes[cut:]), room))
}

// describe says what the project already knows, in at most room tokens, and names
// what it had no room for. Private memories are never among it.
func (k *knowledge) describe(threads []thread, room int) (described string, leftOut []string) {
	type item struct{ name, description, text string }

	used := map[string]bool{}
	for _, s := range slices.Concat(threads...) {
		for _, name := range s.Skills {
			used[name[strings.LastIndex(name, ":")+1:]] = true // a plugin's skill has a prefix
		}
	}

	var items []item
	for _, m := range k.memories {
		if m.Scope != memory.Private {
			items = append(items, item{"memory " + m.Name, m.Description, m.Body})
		}
	}

	for _, d := range k.skills {
		if !used[d.name] {
			d.text = ""
		}
		items = append(items, item{"skill " + d.name, d.description, d.text})
	}

	for _, d := range k.instructions {
		items = append(items, item{d.name, "standing instructions", d.text})
	}

	// Every description comes before any whole text.
	entries := make([]string, len(items))
	add := func(i int, s, what string) {
		s = secret.Scrub(s)
		if cost := model.Estimate(s); cost <= room {
			entries[i], room = entries[i]+s, room-cost
		} else {
			leftOut = append(leftOut, what)
		}
	}

	for i, it := range items {
		add(i, "- "+text.Line(it.name+": "+it.description)+"\n", it.name)
	}

	for i, it := range items {
		if entries[i] != "" && it.text != "" {
			add(i, "  "+indent(it.text)+"\n", "the text of "+it.name)
		}
	}

	if len(items) == 0 {
		entries = []string{"Nothing yet.\n"}
	}
	return "# What the project already says\n\n" + strings.Join(entries, "") + "\n", leftOut
}
