package dream

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Source is what dream keeps of one conversation. All its text is scrubbed.
type Source struct {
	File string `json:"-"`

	Number  int       `json:"number,omitempty"` // from 1, in a file that holds several
	Format  string    `json:"format"`
	Title   string    `json:"title,omitempty"`
	Time    time.Time `json:"time,omitzero"`
	Skipped string    `json:"skipped,omitempty"` // what could not be read
	Skills  []string  `json:"skills,omitempty"`  // that were used

	Turns    []passage `json:"turns,omitempty"`    // all that the person typed
	Commands []passage `json:"commands,omitempty"` // simple commands that worked, each once
	Refused  []refusal `json:"refused,omitempty"`

	// Marks are digests that a resumed copy shares with its original. The first is the
	// digest of the opening events.
	Marks []string `json:"marks"`
}

// A passage is text at a line of a transcript.
type passage struct {
	Line  int    `json:"line"`
	Text  string `json:"text"`
	After string `json:"after,omitempty"` // the end of what a short turn answered
}

// id stays the same while a conversation grows, and while others are added.
func (s *Source) id() string {
	return digest(s.Marks[0], filepath.Base(s.File), strconv.Itoa(s.Number))[:8]
}

func sourceOf(c *transcript.Conversation) Source {
	const (
		shortTurn = 40 // bytes; "yes" and "option C" mean nothing alone
		uniqueID  = 16 // a shorter ID may be a counter
	)

	s := Source{Format: c.Format, Title: record.Scrub(c.Title, c.Dir), Skipped: c.Skipped(), Marks: []string{openingDigest(c)}}
	if c.ID != "" {
		s.Marks = append(s.Marks, digest(c.ID))
	}

	lastReply := ""
	for _, event := range c.Events {
		if s.Time.IsZero() {
			s.Time = event.Time
		}

		switch event.Kind {
		case transcript.Assistant:
			lastReply = event.Text
		case transcript.User:
			turn := passage{Line: event.Line, Text: record.Scrub(event.Text, c.Dir)}
			if len(turn.Text) <= shortTurn {
				turn.After = ending(record.Scrub(lastReply, c.Dir))
			}
			s.Turns, lastReply = append(s.Turns, turn), ""
		case transcript.Tool:
			s.addCall(event, c.Dir)
		}

		identifies := event.Kind == transcript.User || (event.Call != nil && event.Call.Action == transcript.Run)
		if identifies && len(event.ID) >= uniqueID {
			s.Marks = append(s.Marks, eventMark(event))
		}
	}

	for _, use := range c.Uses {
		name := record.Scrub(use.Skill, "")
		if !use.Failed && !slices.Contains(s.Skills, name) {
			s.Skills = append(s.Skills, name)
		}
	}
	return s
}

// openingDigest is a digest of how a conversation begins.
func openingDigest(c *transcript.Conversation) string {
	const opening = 4

	var marks []string
	for _, event := range c.Events[:min(len(c.Events), opening)] {
		marks = append(marks, eventMark(event), event.Time.UTC().String())
		if event.ID != "" && !event.Time.IsZero() { // an ID with a time is already unique
			break
		}
	}
	return digest(marks...)
}

func eventMark(event transcript.Event) string {
	call := cmp.Or(event.Call, &transcript.Call{})
	return digest(event.ID, event.Text, call.Command, call.Path)
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// ending gives the last words of s on one line.
func ending(s string) string {
	const kept = 160

	runes := []rune(text.Line(s))
	if len(runes) > kept {
		return "…" + string(runes[len(runes)-kept:])
	}
	return string(runes)
}

// abridge gives s on one line of at most limit characters.
func abridge(s string, limit int) string {
	return text.Clip(text.Line(s), limit)
}
