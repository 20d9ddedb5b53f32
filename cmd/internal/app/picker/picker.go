// Package picker lets a person choose from a list on a terminal. The list
// narrows as they type, and a preview describes the item under the cursor.
package picker

import (
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// An Item is one thing to choose.
type Item struct {
	Name, About string
	// Detail, if set, gives one more line of the preview. It may be slow, so it
	// is called once at most, when the cursor first reaches the item.
	Detail func() string
}

// Run draws the list on out, and returns the indexes of the chosen items in
// order. It returns none if the person cancels.
func Run(in, out *os.File, title string, items []Item, several bool) ([]int, error) {
	m := newModel(title, items, several)
	if _, err := tea.NewProgram(m, tea.WithInput(in), tea.WithOutput(out)).Run(); err != nil {
		return nil, err
	}
	return m.chosen, nil
}

type model struct {
	title   string
	items   []Item
	several bool

	width, height int
	filter        string
	matches       []int // indexes of items, best first
	cursor, top   int   // positions in matches: the current row, and the first one shown
	marked        map[int]bool
	details       map[int]string
	chosen        []int
}

func newModel(title string, items []Item, several bool) *model {
	m := &model{
		title: text.Line(title), items: slices.Clone(items), several: several,
		width: 80, height: 24, marked: map[int]bool{}, details: map[int]string{},
	}
	for i, item := range items {
		m.items[i].Name, m.items[i].About = text.Line(item.Name), text.Line(item.About)
	}

	m.setFilter("")
	return m
}

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 {
			m.width, m.height = msg.Width, msg.Height
		}
	case tea.PasteMsg:
		m.setFilter(m.filter + text.Line(msg.Content))
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	}

	// Keep the cursor on the list, and in view.
	m.cursor = max(min(m.cursor, len(m.matches)-1), 0)
	m.top = max(min(m.top, m.cursor), m.cursor-m.rows()+1)
	return m, cmd
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	switch key.String() {
	case "esc", "ctrl+c", "ctrl+d":
		return tea.Quit
	case "enter", "ctrl+j":
		return m.accept()
	case "up", "ctrl+p", "shift+tab":
		m.cursor--
	case "down", "ctrl+n":
		m.cursor++
	case "pgup":
		m.cursor -= m.rows()
	case "pgdown":
		m.cursor += m.rows()
	case "home":
		m.cursor = 0
	case "end":
		m.cursor = len(m.matches)
	case "tab":
		m.toggle(m.current())
		m.cursor++
	case "ctrl+a":
		m.toggle(m.matches)
	case "backspace", "ctrl+h":
		typed := []rune(m.filter)
		m.setFilter(string(typed[:max(len(typed)-1, 0)]))
	case "ctrl+u":
		m.setFilter("")
	default:
		if key.Text != "" {
			m.setFilter(m.filter + key.Text)
		}
	}
	return nil
}

// current holds the index of the item under the cursor, or nothing if no item matches.
func (m *model) current() []int { return m.matches[m.cursor:min(m.cursor+1, len(m.matches))] }

// accept chooses the marked items, or else the one under the cursor.
func (m *model) accept() tea.Cmd {
	for i := range m.items {
		if m.marked[i] {
			m.chosen = append(m.chosen, i)
		}
	}
	if len(m.chosen) == 0 {
		m.chosen = append(m.chosen, m.current()...)
	}

	if len(m.chosen) == 0 {
		return nil
	}
	return tea.Quit
}

// toggle marks the items, or unmarks them if all are marked.
func (m *model) toggle(indexes []int) {
	if !m.several {
		return
	}

	someUnmarked := slices.ContainsFunc(indexes, func(i int) bool { return !m.marked[i] })
	for _, i := range indexes {
		if someUnmarked {
			m.marked[i] = true
		} else {
			delete(m.marked, i)
		}
	}
}

// setFilter keeps the items that hold every word: first an exact name, then
// those with the words in their name, then the rest.
func (m *model) setFilter(filter string) {
	words := strings.Fields(strings.ToLower(filter))
	holdsAll := func(s string) bool {
		s = strings.ToLower(s)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(s, word) })
	}

	var exact, byName, others []int
	for i, item := range m.items {
		switch {
		case strings.EqualFold(item.Name, strings.TrimSpace(filter)):
			exact = append(exact, i)
		case holdsAll(item.Name):
			byName = append(byName, i)
		case holdsAll(item.Name + " " + item.About):
			others = append(others, i)
		}
	}

	m.filter, m.matches = filter, slices.Concat(exact, byName, others)
	m.cursor, m.top = 0, 0
}
