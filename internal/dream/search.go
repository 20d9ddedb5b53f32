package dream

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/rank"
	"github.com/shelf-skills/shelf/internal/text"
)

// A Recollection is one conversation, as its evidence tells it.
type Recollection struct {
	ID    string    `json:"id"`
	Title string    `json:"title"`
	File  string    `json:"file"`
	Time  time.Time `json:"time,omitzero"`
	Score float64   `json:"score,omitempty"`
	Items []Item    `json:"items"` // in a search, only the best match
}

// An Item is one thing that a conversation shows.
type Item struct {
	Line int    `json:"line"`
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Search returns the conversations that match query, best first.
func Search(sources []Source, query string, limit int) []Recollection {
	all := recollections(sources)
	docs := make([]rank.Document, len(all))
	for i, r := range all {
		var summary, body strings.Builder
		for _, item := range r.Items {
			field := &body
			if item.Kind == "goal" || item.Kind == "correction" {
				field = &summary
			}
			field.WriteString(item.Text + "\n")
		}
		docs[i] = rank.Document{Title: r.Title, Summary: summary.String(), Body: body.String()}
	}
	hits := []Recollection{}
	matches := rank.Build(docs).Search(query)
	for _, match := range matches[:min(len(matches), limit)] {
		hit := all[match.Doc]
		hit.Score, hit.Items = match.Score, bestItem(hit.Items, query)
		hits = append(hits, hit)
	}
	return hits
}

func bestItem(items []Item, query string) []Item {
	docs := make([]rank.Document, len(items))
	for i, item := range items {
		docs[i].Summary = item.Text
	}
	matches := rank.Build(docs).Search(query)
	if len(matches) == 0 {
		return []Item{}
	}
	best := items[matches[0].Doc]
	best.Text = abridge(best.Text, 200)
	return []Item{best}
}

// Recall returns all the evidence of the conversation that [Search] called id.
func Recall(sources []Source, id string) (Recollection, error) {
	for _, r := range recollections(sources) {
		if r.ID == id {
			return r, nil
		}
	}
	return Recollection{}, fault.New("not_found", "no conversation has the ID %q", id).
		WithHint("take an ID from shelf search --conversations QUERY, and give the same --transcripts")
}

// recollections lists each content once, however many files hold it.
func recollections(sources []Source) []Recollection {
	var all []Recollection
	seen := map[string]bool{}
	for _, s := range sources {
		ev := s.Evidence
		// The file's name is stable while a conversation grows; its hash is not.
		sum := sha256.Sum256([]byte(ev.Conversation + "\x00" + s.Origin + "\x00" + filepath.Base(s.File)))
		if !seen[ev.Hash] {
			all = append(all, Recollection{
				ID: hex.EncodeToString(sum[:4]), Title: abridge(cmp.Or(ev.Title, ev.Goal.Text, ev.Conversation), 80),
				File: s.File, Time: ev.Time, Items: itemsOf(ev),
			})
		}
		seen[ev.Hash] = ev.Hash != ""
	}
	return all
}

func itemsOf(ev *evidence.Evidence) []Item {
	items := []Item{}
	add := func(line int, kind string, parts ...string) {
		if parts = slices.DeleteFunc(parts, func(s string) bool { return s == "" }); len(parts) > 0 {
			items = append(items, Item{line, kind, strings.Join(parts, " → ")})
		}
	}
	said := func(kind string, statements ...evidence.Statement) {
		for _, s := range statements {
			if s.Voice == evidence.Tool {
				add(s.Line, "tool output", s.Text)
			} else {
				add(s.Line, kind, s.Text)
			}
		}
	}
	said("goal", ev.Goal)
	said("correction", ev.Corrections...)
	said("request", ev.Requests...)
	said("fact", ev.Facts...)
	for _, c := range ev.Commands {
		add(c.Line, "command", c.Purpose, c.Command)
	}
	for _, f := range ev.Failures {
		add(f.Line, "failure", f.Command, f.Error, f.Fix, f.FixCommand)
	}
	for _, r := range ev.Rejected {
		add(r.Line, "rejected", r.Approach, r.Command, r.Reason)
	}
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Compare(a.Line, b.Line) })
	add(0, "files", strings.Join(ev.Files, ", "))
	return items
}

// abridge gives s on one line of at most limit characters.
func abridge(s string, limit int) string {
	runes := []rune(text.Line(s))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}
