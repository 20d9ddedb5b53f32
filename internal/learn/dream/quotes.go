package dream

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/tidwall/gjson"

	"github.com/shelf-skills/shelf/internal/base/rank"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A citation is a writer's claim that the person said something.
type citation struct {
	Conversation string    `json:"conversation"`
	Line         citedLine `json:"line"`
	Quote        string    `json:"quote"`
}

// A citedLine is a line's number. A chat, which no schema binds, may write 3 as "3" or 3.0.
type citedLine int

// UnmarshalJSON leaves 0 for what is no number, so that only that citation fails.
func (l *citedLine) UnmarshalJSON(data []byte) error {
	*l = citedLine(gjson.ParseBytes(data).Int())
	return nil
}

// support is the result of verifying a suggestion's citations.
type support struct {
	quotes        []Quote
	sources       []*Source
	conversations int      // independent ones
	problems      []string // one for each false citation
}

// A sourcesByID finds conversations by the ID that the writer was shown.
type sourcesByID map[string][]threadSource

type threadSource struct {
	*Source
	thread int
}

func indexSources(threads []thread) sourcesByID {
	c := sourcesByID{}
	for i, t := range threads {
		for _, s := range t {
			c[s.id()] = append(c[s.id()], threadSource{s, i})
		}
	}
	return c
}

func (c sourcesByID) verify(citations []citation) support {
	var found support
	threads := map[int]bool{}
	for _, cited := range citations {
		line := int(cited.Line)
		words := text.Line(cited.Quote)
		candidates := c[cited.Conversation]

		i := slices.IndexFunc(candidates, func(s threadSource) bool { return s.says(line, words) })
		if i < 0 {
			problem := fmt.Sprintf("the person did not say it at line %d of conversation %s", line, abridge(cited.Conversation, 12))
			found.problems = append(found.problems, problem)
			continue
		}

		source := candidates[i]
		threads[source.thread] = true
		if !slices.Contains(found.sources, source.Source) {
			found.sources = append(found.sources, source.Source)
		}
		if len(found.quotes) < maxQuotes {
			found.quotes = append(found.quotes, Quote{source.File, exactLine(source.File, line, words), words})
		}
	}

	found.conversations = len(threads)
	return found
}

// says reports whether the turn at line contains words. Stop words alone do not count.
func (s *Source) says(line int, words string) bool {
	return len(rank.Terms(words)) > 0 && slices.ContainsFunc(s.Turns, func(turn passage) bool {
		return turn.Line == line && strings.Contains(text.Line(turn.Text), words)
	})
}

// said reports whether the person typed words in any cited conversation.
func (s support) said(words string) bool {
	return slices.ContainsFunc(s.sources, func(source *Source) bool { return strings.Contains(joined(source.Turns), words) })
}

// exactLine returns the line that holds words, searching from the start of their turn.
// Only in plain-text transcripts does a turn span several lines.
func exactLine(file string, start int, words string) int {
	if !slices.Contains([]string{".md", ".txt"}, strings.ToLower(filepath.Ext(file))) {
		return start
	}

	data, err := fsx.ReadFile(file, maxTargetSize)
	if err != nil {
		return start
	}

	for i, line := range strings.Split(text.Decode(data), "\n") {
		if i+1 >= start && strings.Contains(text.Line(line), words) {
			return i + 1
		}
	}
	return start
}
