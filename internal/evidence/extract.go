package evidence

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/transcript"
)

// Options adjust [Extract].
type Options struct {
	Focus string // keep only the turns that are about this
}

// lookAhead is how many events after one may explain or mend it. Bounding every
// search by it keeps the work linear.
const lookAhead = 40

// An extractor holds one conversation while its evidence is gathered.
type extractor struct {
	*Evidence
	dir    string
	events []transcript.Event
	uses   []transcript.Use // by line
	runs   []run
}

// Extract finds what a conversation shows, in time linear in its length.
func Extract(c *transcript.Conversation, opts Options) *Evidence {
	x := &extractor{Evidence: &Evidence{Hash: c.Hash}, dir: cmp.Or(c.Dir, usualDir(c.Events)), events: focus(c.Events, opts.Focus)}
	x.Conversation = x.scrub(cmp.Or(c.ID, filepath.Base(c.File)))
	if opts.Focus == "" {
		x.Title = x.line(c.Title, 120)
	}
	for _, e := range x.events {
		if e.Time.After(x.Time) {
			x.Time = e.Time
		}
	}
	x.uses = slices.SortedStableFunc(slices.Values(c.Uses), func(a, b transcript.Use) int { return a.Line - b.Line })
	x.findRuns()
	x.findUserWords()
	x.findCommands()
	x.findFacts()
	x.findFilesAndSkills()
	x.number()
	return x.Evidence
}

// usualDir is the folder that commands most often change to first, for formats that record none.
func usualDir(events []transcript.Event) string {
	counts, usual := map[string]int{}, ""
	for _, e := range events {
		if e.Call == nil || !strings.HasPrefix(e.Call.Command, "cd /") {
			continue
		}
		dir := strings.TrimSuffix(strings.Fields(e.Call.Command)[1], ";")
		if counts[dir]++; counts[dir] > counts[usual] {
			usual = dir
		}
	}
	return usual
}

func (x *extractor) place(event int, weight float64) Place {
	e := &x.events[event]
	return Place{Line: e.Line, Event: e.ID, Weight: float64(int(min(weight, 1)*100+0.5)) / 100}
}

// after returns the events that may still be about the given one.
func (x *extractor) after(event int) []transcript.Event {
	return x.events[event+1 : min(len(x.events), event+1+lookAhead)]
}

// nextMessage returns the user's first message after an event, or -1 if none comes soon.
func (x *extractor) nextMessage(event int) (int, transcript.Event) {
	for i, e := range x.after(event) {
		if e.Kind == transcript.User {
			return event + 1 + i, e
		}
	}
	return -1, transcript.Event{}
}

// skillAt names the skill that was last invoked before a line.
func (x *extractor) skillAt(line int) string {
	i, _ := slices.BinarySearchFunc(x.uses, line, func(u transcript.Use, line int) int { return u.Line - line })
	if i == 0 {
		return ""
	}
	return x.line(x.uses[i-1].Skill, 100)
}

func (x *extractor) findFilesAndSkills() {
	files, skills := map[string]bool{}, map[string]bool{}
	for _, e := range x.events {
		if !isEdit(e) || e.Call.Path == "" || files[e.Call.Path] {
			continue
		}
		files[e.Call.Path] = true
		if path := x.line(e.Call.Path, 200); !strings.HasPrefix(path, "~") {
			x.Files = append(x.Files, path)
		}
	}
	for _, u := range x.uses {
		if !skills[u.Skill] {
			skills[u.Skill] = true
			x.Skills = append(x.Skills, x.line(u.Skill, 100))
		}
	}
}

func isEdit(e transcript.Event) bool {
	return e.Call != nil && e.Call.Action == transcript.Edit && e.Call.Outcome != transcript.Refused && e.Call.Outcome != transcript.Failed
}

func (x *extractor) number() {
	x.Goal.ID = "g"
	for prefix, list := range map[string][]Statement{"q": x.Requests, "u": x.Corrections, "k": x.Facts} {
		for i := range list {
			list[i].ID = fmt.Sprint(prefix, i+1)
		}
	}
	for i := range x.Commands {
		x.Commands[i].ID = fmt.Sprint("c", i+1)
	}
	for i := range x.Failures {
		x.Failures[i].ID = fmt.Sprint("f", i+1)
	}
	for i := range x.Rejected {
		x.Rejected[i].ID = fmt.Sprint("r", i+1)
	}
}

// lastOfEach keeps the last item that has each key.
func lastOfEach[T any](items []T, key func(T) string) []T {
	last := make(map[string]int, len(items))
	for i, item := range items {
		last[key(item)] = i
	}
	var kept []T
	for i, item := range items {
		if last[key(item)] == i {
			kept = append(kept, item)
		}
	}
	return kept
}
