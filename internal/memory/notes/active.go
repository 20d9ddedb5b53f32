package notes

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const (
	choiceVersion = 1
	maxNamed      = 20 // notes in one message
)

// A choice is the note that was last worked on. It is kept in the user's data
// folder, since neither a file's time nor a teammate's choice says which it is.
type choice struct {
	Version int    `json:"version"`
	Note    string `json:"note"`
}

// An UnchosenError says that any of several notes could be the active one. It
// comes wrapped in an error with the code "ambiguous".
type UnchosenError struct {
	Notes []*Note
}

func (e *UnchosenError) Error() string {
	names := make([]string, len(e.Notes))
	for i, n := range e.Notes {
		names[i] = n.Name
	}
	return "no task note is chosen in this checkout, and there are several: " + text.Some(names, maxNamed)
}

// Choose makes a note the active one, and reads it.
func (b *Book) Choose(name string) (*Note, error) {
	n, err := b.Get(name)
	if err != nil {
		return nil, err
	}
	return n, b.saveChoice(n)
}

// chosen is empty if there is no choice that can be read.
func (b *Book) chosen() string {
	data, err := fsx.ReadFile(b.choiceFile, 4<<10)
	if err != nil {
		return ""
	}

	var stored choice
	err = json.Unmarshal(data, &stored)
	if err != nil || stored.Version != choiceVersion {
		return ""
	}
	return stored.Note
}

func (b *Book) saveChoice(n *Note) error {
	if b.chosen() == n.Name {
		return nil
	}

	data, err := json.Marshal(choice{choiceVersion, n.Name})
	if err != nil {
		return err
	}
	return fsx.WriteFile(b.choiceFile, data, 0o600)
}

// clearChoice keeps a later note of the same name from inheriting the choice.
func (b *Book) clearChoice(n *Note) error {
	if b.chosen() != n.Name {
		return nil
	}
	return os.Remove(b.choiceFile)
}

// active returns the active note, whose content may not be read yet. It reads the
// others only if none is chosen.
func (b *Book) active(all []*Note) (*Note, error) {
	i := b.chosenIndex(all)
	if i >= 0 {
		return all[i], nil
	}

	b.readAll(all)
	open := candidates(all)
	if len(open) > 1 {
		return nil, fault.New(fault.Ambiguous, "%w", &UnchosenError{open}).WithHint("choose one with: shelf notes use NAME")
	}

	open[0].Warnings = nil // the next reading gives them again
	return open[0], nil
}

func (b *Book) chosenIndex(all []*Note) int {
	name := b.chosen()
	return slices.IndexFunc(all, func(n *Note) bool { return n.Name == name })
}

// activeIndex takes notes that have been read. It is -1 if none is active.
func (b *Book) activeIndex(all []*Note) int {
	open := candidates(all)
	i := b.chosenIndex(all)
	if i < 0 && len(open) == 1 {
		return slices.Index(all, open[0])
	}
	return i
}

// candidates are the unfinished notes, or all of them if there is none.
func candidates(all []*Note) []*Note {
	open := slices.DeleteFunc(slices.Clone(all), (*Note).Finished)
	if len(open) == 0 {
		return all
	}
	return open
}
