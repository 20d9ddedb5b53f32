package notes

import (
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// An Edit puts an entry in a section. For [Doing], [Done] and [Blocked], an
// open step that Text names is moved there; any other text is a new entry.
type Edit struct {
	Section Section
	// Text names a step by its words, a part of them or its number in To do.
	// Empty, it is the step in progress, or for [Doing] the first to do.
	Text   string
	Reason string // needed for [Blocked] and [Rejected]
	Switch bool   // for [Doing]: put the step in progress back in To do
}

const (
	englishReason = " — reason: "
	chineseReason = " —— 原因："
)

func withReason(entry, reason string, chinese bool) string {
	if reason == "" {
		return entry
	} else if chinese {
		return entry + chineseReason + reason
	}
	return entry + englishReason + reason
}

func withoutReason(entry string) string {
	entry, _, _ = strings.Cut(entry, englishReason)
	entry, _, _ = strings.Cut(entry, chineseReason)
	return entry
}

// apply returns the words of the entry that it added or moved.
func (d *document) apply(e Edit) (string, error) {
	e.Text, e.Reason = text.Line(e.Text), text.Line(e.Reason)
	if e.Section.order() < 0 {
		return "", fault.Usage("a note has no section %q", e.Section)
	}
	if e.Reason == "" && (e.Section == Blocked || e.Section == Rejected) {
		return "", fault.Usage("a %s entry needs its reason", e.Section).WithHint(`say why with --reason "..."`)
	}
	if e.Section == Doing || e.Section == Done || e.Section == Blocked {
		return d.moveStep(e)
	}
	if e.Text == "" {
		return "", fault.Usage("the entry is empty").WithHint(`give its text: shelf notes add "..."`)
	}

	words := withReason(e.Text, e.Reason, d.chinese)
	if !slices.ContainsFunc(d.in(e.Section), func(have entry) bool { return have.text == words }) {
		d.insert(e.Section, words, false)
	}
	return words, nil
}

func (d *document) moveStep(e Edit) (string, error) {
	step, err := d.findStep(e)
	if err != nil {
		return "", err
	}

	if e.Section == Doing {
		others := slices.DeleteFunc(d.in(Doing), func(other entry) bool { return other == step })
		if len(others) > 0 && !e.Switch {
			return "", fault.New(fault.StepInProgress, "another step is in progress: %s", others[0].text).
				WithHint("end it with shelf notes done or shelf notes block, or put it back with --switch")
		}
		if len(others) > maxLines { // each move reads the note again
			return "", fault.New(fault.Limit, "%d steps are in progress, and --switch puts back at most %d", len(others), maxLines).
				WithHint("move them to To do in your editor")
		}
		if len(others) > 0 {
			return d.switchTo(step)
		}
	}

	return d.move(step, e.Section, e.Reason), nil
}

// switchTo starts a step, and puts those in progress back in To do.
func (d *document) switchTo(step entry) (string, error) {
	for range d.in(Doing) {
		d.move(d.in(Doing)[0], Todo, "")
	}

	open := d.in(Todo, Blocked)
	if i := slices.IndexFunc(open, func(e entry) bool { return e.text == step.text }); i >= 0 {
		step = open[i]
	}
	return d.move(step, Doing, ""), nil
}

// move takes a step's nested lines along. A step with no section is a new one.
func (d *document) move(step entry, to Section, reason string) string {
	if step.section == to && reason == "" {
		return step.text
	}

	first := step.first
	if step.section == Blocked {
		first = withoutReason(first)
	}

	first = withReason(first, reason, d.chinese)
	if to == Done && step.section == Todo && step.checkbox && reason == "" {
		d.splice(step.start, step.start+1, strings.Replace(d.lines[step.start], "[ ]", "[x]", 1))
		return first
	}

	var rest []string
	if step.section != "" {
		rest = slices.Clone(d.lines[step.start+1 : step.end])
		d.remove(step)
	}

	d.insert(to, first, step.checkbox, rest...)
	return first
}
