package distill

import (
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/base/rank"
)

// focus cuts a record down to the stretch that is about a topic, and reports
// whether there is one. The stretch runs from the first turn that matches well
// to the last, and on through the short turns after it, since a correction
// seldom repeats its subject.
func focus(r *record.Record, topic string) bool {
	const (
		closeToBest = 0.4
		shortTurn   = 120 // bytes
	)

	starts := turnStarts(r.Entries)
	turns := make([]rank.Document, len(starts)-1)
	for i := range turns {
		var rest strings.Builder
		for _, entry := range r.Entries[starts[i]+1 : starts[i+1]] {
			rest.WriteString(entry.Text + "\n")
		}
		turns[i] = rank.Document{Summary: r.Entries[starts[i]].Text, Body: rest.String()}
	}

	matches := rank.Build(turns).Search(topic)
	if len(matches) == 0 {
		return false
	}

	first, last := matches[0].Doc, matches[0].Doc
	for _, match := range matches {
		if match.Score >= closeToBest*matches[0].Score {
			first, last = min(first, match.Doc), max(last, match.Doc)
		}
	}

	for last+1 < len(turns) && len(turns[last+1].Summary) <= shortTurn && continues(turns[last+1], turns[first:last+1]) {
		last++
	}

	from, to := r.Entries[starts[first]].Line, r.Entries[starts[last+1]-1].Line
	r.Files = slices.DeleteFunc(r.Files, func(file record.File) bool { return file.Line < from || file.Line > to })
	r.Entries = r.Entries[starts[first]:starts[last+1]]
	r.Title = "" // it names the whole conversation
	r.MarkDeliverable()
	return true
}

// continues reports whether a turn, or the work that followed it, shares words with the turns before.
func continues(turn rank.Document, before []rank.Document) bool {
	const fewWords = 3

	if len(strings.Fields(turn.Summary)) <= fewWords {
		return true
	}
	return len(rank.Build(before).Search(turn.Summary+"\n"+turn.Body)) > 0
}

// turnStarts gives the index at which each turn starts, and then the end.
func turnStarts(entries []record.Entry) []int {
	var starts []int
	for i, entry := range entries {
		if i == 0 || entry.Kind == record.User {
			starts = append(starts, i)
		}
	}
	return append(starts, len(entries))
}
