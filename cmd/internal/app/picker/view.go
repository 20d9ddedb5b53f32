package picker

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// frameLines counts the title, the filter, the rule, the detail and the help.
const frameLines = 5

// aboutLines is the height of the description in the preview.
func (m *model) aboutLines() int { return min(m.height/4, 8) }

// rows is the height of the list.
func (m *model) rows() int { return max(min(m.height-frameLines-m.aboutLines(), len(m.items)), 1) }

func (m *model) View() tea.View {
	count := fmt.Sprintf("%d of %d", len(m.matches), len(m.items))
	help := "Type to filter · ↑↓ move · Enter choose · Esc cancel"
	if m.several {
		count += fmt.Sprintf(", %d selected", len(m.marked))
		help = "Type to filter · Tab select · Ctrl+A select all · Enter confirm · Esc cancel"
	}

	prompt := "Filter: " + text.Printable(m.filter)
	lines := []string{bold(m.title), prompt + "  " + faint(count)}
	lines = append(lines, m.list()...)
	lines = append(lines, faint(strings.Repeat("─", m.width)))
	lines = append(lines, m.preview()...)
	lines = append(lines, faint(help))
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "…")
	}

	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true // so that nothing of the list is left behind
	view.Cursor = tea.NewCursor(min(ansi.StringWidth(prompt), m.width-1), 1)
	return view
}

func (m *model) list() []string {
	nameWidth := 0
	for _, item := range m.items {
		nameWidth = max(nameWidth, min(ansi.StringWidth(item.Name), m.width/2))
	}

	lines := make([]string, m.rows())
	if len(m.matches) == 0 {
		lines[0] = "  Nothing matches"
	}

	for row, i := range m.matches[m.top:min(m.top+len(lines), len(m.matches))] {
		item := m.items[i]
		name := item.Name + strings.Repeat(" ", max(nameWidth-ansi.StringWidth(item.Name), 0))
		if m.marked[i] {
			name = "[x] " + name
		} else if m.several {
			name = "[ ] " + name
		}

		if m.top+row == m.cursor {
			lines[row] = bold("> "+name) + "  " + item.About
		} else {
			lines[row] = "  " + name + "  " + faint(item.About)
		}
	}
	return lines
}

// preview is the current item's description, and then its detail.
func (m *model) preview() []string {
	height := m.aboutLines()
	lines := make([]string, height+1)
	if len(m.matches) == 0 {
		return lines
	}

	i := m.matches[m.cursor]
	item := m.items[i]
	about := strings.Split(ansi.Wrap(item.About, m.width-1, ""), "\n")
	if len(about) > height && height > 0 {
		about[height-1] += "…"
	}
	copy(lines[:height], about)

	if _, known := m.details[i]; !known && item.Detail != nil {
		m.details[i] = text.Line(item.Detail())
	}
	lines[height] = bold(m.details[i])
	return lines
}

func bold(s string) string { return ansi.Style{}.Bold().Styled(s) }

func faint(s string) string { return ansi.Style{}.Faint().Styled(s) }
