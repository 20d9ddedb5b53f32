package notes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// findStep tells which step an edit names. One with no section is new.
func (d *document) findStep(e Edit) (entry, error) {
	todo := d.in(Todo)
	if e.Text == "" {
		candidates, problem, hint := d.in(Doing), "no step is in progress", "name the step, by its words or its number in To do"
		if e.Section == Doing {
			candidates, problem, hint = todo, "nothing is left to do", "add a step with: shelf notes add TEXT"
		}
		if len(candidates) == 0 {
			return entry{}, fault.New(fault.NoStep, "%s", problem).WithHint("%s", hint)
		}
		return candidates[0], nil
	}

	if n, err := strconv.Atoi(e.Text); err == nil {
		return d.numberedStep(n)
	}

	var partial, scattered []entry
	for _, step := range d.in(Todo, Doing, Blocked) {
		words := withoutReason(step.text)
		if strings.EqualFold(words, e.Text) {
			return step, nil
		} else if strings.Contains(strings.ToLower(words), strings.ToLower(e.Text)) {
			partial = append(partial, step)
		} else if hasAllWords(words, e.Text) {
			scattered = append(scattered, step)
		}
	}

	if len(partial) == 0 {
		partial = scattered
	}

	switch len(partial) {
	case 0:
		return entry{first: e.Text, text: e.Text}, nil
	case 1:
		return partial[0], nil
	}

	var names []string
	for _, step := range partial {
		names = append(names, strconv.Quote(withoutReason(step.text)))
	}

	return entry{}, fault.New(fault.AmbiguousStep, "%q fits several steps: %s", e.Text, text.Some(names, 5)).
		WithHint("give more of the step's words")
}

func hasAllWords(step, typed string) bool {
	have := strings.Fields(strings.ToLower(step))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(typed)), func(word string) bool { return !slices.Contains(have, word) })
}

// numberedStep counts as a reader of the note does: by the numbers written in
// To do, or else down the list, ticked steps included.
func (d *document) numberedStep(n int) (entry, error) {
	var listed []entry
	written := map[int]entry{}
	for _, e := range d.entries {
		if e.under == Todo || e.under == "" {
			listed = append(listed, e)
			if number, _, ok := markerNumber(e.marker); ok {
				written[number] = e
			}
		}
	}

	step, found := written[n]
	if len(written) < len(listed) { // some have no number, or share one
		found = n >= 1 && n <= len(listed)
		if found {
			step = listed[n-1]
		}
	}

	switch {
	case !found:
		return entry{}, fault.New(fault.NoStep, "there is no step %d in To do", n).WithHint("see the steps with shelf notes show")
	case step.section == Done:
		return entry{}, fault.New(fault.NoStep, "step %d is done already: %s", n, step.text).
			WithHint("see the steps with shelf notes show")
	}
	return step, nil
}
