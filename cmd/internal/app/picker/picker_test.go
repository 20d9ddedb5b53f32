package picker

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
)

// send presses the named keys, and types any other word.
func send(m *model, words string) {
	keys := map[string]tea.KeyPressMsg{
		"TAB": {Code: tea.KeyTab}, "ENTER": {Code: tea.KeyEnter}, "ESC": {Code: tea.KeyEscape}, "SPACE": {Code: tea.KeySpace, Text: " "},
		"UP": {Code: tea.KeyUp}, "DOWN": {Code: tea.KeyDown}, "END": {Code: tea.KeyEnd}, "BACK": {Code: tea.KeyBackspace},
		"ALL": {Code: 'a', Mod: tea.ModCtrl}, "CLEAR": {Code: 'u', Mod: tea.ModCtrl},
	}

	for word := range strings.FieldsSeq(words) {
		if key, named := keys[word]; named {
			m.Update(key)
			continue
		}
		for _, r := range word {
			m.Update(tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
}

func TestKeysChoose(t *testing.T) {
	items := []Item{{Name: "scan", About: "Reads a PDF aloud"}, {Name: "pdf-forms"}, {Name: "pdf"}, {Name: "周报"}}
	for keys, want := range map[string][]int{
		"UP ENTER":                  {0},
		"END DOWN ENTER":            {3},
		"pdf ENTER":                 {2},
		"pdf DOWN ENTER":            {1},
		"aloud SPACE PDF ENTER":     {0},
		"周末 BACK ENTER":             {3},
		"周 TAB CLEAR TAB ENTER":     {0, 3},
		"pdf ALL ENTER":             {0, 1, 2},
		"ALL TAB ENTER":             {1, 2, 3},
		"ALL ALL DOWN ENTER":        {1},
		"TAB ESC":                   nil,
		"nothing TAB DOWN UP ENTER": nil,
	} {
		m := newModel("Skills", items, true)
		send(m, keys)
		assert.Equal(t, want, m.chosen, keys)
	}

	m := newModel("Notes", items, false)
	send(m, "ALL TAB ENTER")
	assert.Equal(t, []int{1}, m.chosen)
}

func TestViewFitsAndPreviews(t *testing.T) {
	for _, size := range []tea.WindowSizeMsg{{Width: 100, Height: 30}, {Width: 30, Height: 8}} {
		measured := 0
		items := make([]Item, 300)
		for i := range items {
			items[i] = Item{fmt.Sprint("skill-", i), "\x1b]0;title\a" + strings.Repeat("长 word ", 200), func() string {
				measured++
				return fmt.Sprint(i, " tokens")
			}}
		}

		m := newModel("Skills", items, true)
		m.Update(size)
		m.View()
		send(m, "END")
		m.View()
		screen := m.View().Content

		assert.Contains(t, screen, "> [ ] skill-299")
		assert.Contains(t, screen, "299 tokens")
		assert.NotContains(t, screen, "\x1b]")
		assert.Equal(t, 2, measured)

		lines := strings.Split(screen, "\n")
		assert.Len(t, lines, size.Height)
		for _, line := range lines {
			assert.LessOrEqual(t, ansi.StringWidth(line), size.Width)
		}
	}
}
