package dream

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/rank"
)

// A Recollection is one conversation, or its best match.
type Recollection struct {
	ID    string    `json:"id"`
	Title string    `json:"title"`
	File  string    `json:"file"`
	Time  time.Time `json:"time,omitzero"`
	Score float64   `json:"score,omitempty"`
	Items []Item    `json:"items"` // in a search, only the best match

	Format string   `json:"-"` // an agent's ID, or another source
	Turns  int      `json:"-"` // of the person's
	Skills []string `json:"-"` // that were used
}

// An Item is one thing that a conversation shows.
type Item struct {
	Line int    `json:"line"`
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Timeline returns the conversations in which a person spoke, the last to begin
// first. Those with no date come last.
func Timeline(sources []Source) []Recollection {
	distinct, _ := distinctSources(sources)

	var all []Recollection
	for _, source := range distinct {
		if len(source.Turns) > 0 {
			all = append(all, source.recollection())
		}
	}

	slices.SortStableFunc(all, func(a, b Recollection) int { return b.Time.Compare(a.Time) })
	return all
}

// Search returns the conversations that match query, best first. It covers all
// that the person said, and the commands that worked.
func Search(sources []Source, query string, limit int) []Recollection {
	distinct, docs := distinctSources(sources)

	hits := []Recollection{}
	matches := rank.Build(docs).Search(query)
	for _, match := range matches[:min(len(matches), limit)] {
		source := distinct[match.Doc]
		hit := source.recollection()
		hit.Score, hit.Items = match.Score, source.bestItem(query)
		hits = append(hits, hit)
	}
	return hits
}

// distinctSources returns each conversation once, though several files may hold
// it, and the text by which it is searched.
func distinctSources(sources []Source) (distinct []*Source, docs []rank.Document) {
	seen := map[string]bool{}
	for i, s := range sources {
		doc := rank.Document{Title: s.Title, Summary: joined(s.Turns), Body: joined(s.Commands)}
		content := digest(s.Marks[0], doc.Title, doc.Summary, doc.Body)
		if !seen[content] {
			seen[content] = true
			distinct, docs = append(distinct, &sources[i]), append(docs, doc)
		}
	}
	return distinct, docs
}

func joined(passages []passage) string {
	var all strings.Builder
	for _, p := range passages {
		all.WriteString(p.Text + "\n")
	}
	return all.String()
}

func (s *Source) recollection() Recollection {
	title := s.Title
	if title == "" && len(s.Turns) > 0 {
		title = s.Turns[0].Text
	}

	return Recollection{
		ID: s.id(), Title: abridge(title, 80), File: s.File, Time: s.Time, Items: []Item{},
		Format: s.Format, Turns: len(s.Turns), Skills: s.Skills,
	}
}

// bestItem returns the passage that matches best, which may lie deep in a long turn.
func (s *Source) bestItem(query string) []Item {
	const width, step = 200, 150

	var items []Item
	for i, turn := range s.Turns {
		runes := []rune(turn.Text)
		for from := 0; from == 0 || from+width-step < len(runes); from += step {
			items = append(items, Item{turn.Line, turnKind(i == 0), string(runes[from:min(from+width, len(runes))])})
		}
	}

	for _, command := range s.Commands {
		items = append(items, Item{command.Line, "command", command.Text})
	}

	docs := make([]rank.Document, len(items))
	for i, item := range items {
		docs[i].Summary = item.Text
	}

	matches := rank.Build(docs).Search(query)
	if len(matches) == 0 {
		return []Item{}
	}
	return []Item{items[matches[0].Doc]}
}

func turnKind(isFirst bool) string {
	if isFirst {
		return "goal"
	}
	return "request"
}

// OpenConversation reads the conversation that [Search] or [Timeline] called id.
// The conversation is whole, and so not scrubbed.
func OpenConversation(sources []Source, id string) (Recollection, *transcript.Conversation, error) {
	i := slices.IndexFunc(sources, func(s Source) bool { return s.id() == id })
	if i < 0 {
		return Recollection{}, nil, fault.New(fault.NotFound, "no conversation has the ID %q", id).
			WithHint("take an ID from shelf search --conversations QUERY, and give the same --transcripts")
	}

	conversation, err := sources[i].read()
	return sources[i].recollection(), conversation, err
}

// Recall returns what was said and run in the conversation that [Search] called id.
func Recall(sources []Source, id string) (Recollection, error) {
	found, conversation, err := OpenConversation(sources, id)
	if err != nil {
		return Recollection{}, err
	}

	condensed := record.Condense(conversation)
	commandKinds := map[transcript.Outcome]string{transcript.Failed: "failure", transcript.Refused: "rejected"}

	isFirst := true
	for _, entry := range condensed.Entries {
		switch entry.Kind {
		case record.User:
			found.Items = append(found.Items, Item{entry.Line, turnKind(isFirst), entry.Text})
			isFirst = false
		case record.Agent:
			found.Items = append(found.Items, Item{entry.Line, "agent", entry.Text})
		case record.Command:
			found.Items = append(found.Items, Item{entry.Line, cmp.Or(commandKinds[entry.Outcome], "command"), entry.Text})
		}
	}

	var files []string
	for _, file := range condensed.Files {
		files = append(files, file.Path)
	}

	if len(files) > 0 {
		found.Items = append(found.Items, Item{0, "files", strings.Join(files, ", ")})
	}
	return found, nil
}

// read returns the whole conversation, from its file.
func (s *Source) read() (*transcript.Conversation, error) {
	all, err := transcript.ReadFile(s.File)
	if err != nil {
		return nil, err
	}
	if s.Number > len(all) {
		return nil, fault.New(fault.Changed, "%s changed while it was read", s.File).WithHint("run the command again")
	}
	return all[max(s.Number, 1)-1], nil
}
