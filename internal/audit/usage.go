package audit

import (
	"github.com/shelf-skills/shelf/internal/agent/locate"

	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// History says which conversations to count uses in.
type History struct {
	Paths []string  // files or folders; none means this project's transcripts
	Since time.Time // zero for all
}

// Usage is what the conversations show. Tokens are at the skills' present sizes.
type Usage struct {
	Conversations int       `json:"conversations"`
	Skipped       int       `json:"skipped"` // files that hold no agent's conversation
	From          time.Time `json:"from,omitzero"`
	To            time.Time `json:"to,omitzero"`
	Requests      int       `json:"requests"`
	Period
	UnusedTokens int `json:"unused_tokens"` // the part of ListedTokens for skills never used

	// Unread may hide a use of any skill, so while it has entries none is called unused.
	Unread []locate.Unread `json:"unread,omitempty"`
}

// A Period is what was spent in the conversations that were read.
type Period struct {
	ListedTokens int `json:"listed_tokens"` // the agent's line, for each request that listed it
	LoadedTokens int `json:"loaded_tokens"` // the body, for each use
}

// Summary says in a sentence what was read.
func (u *Usage) Summary() string {
	summary := text.Count(u.Requests, "request") + " in " + text.Count(u.Conversations, "conversation")
	if u.Conversations == 0 {
		summary = "No conversations to count uses in"
	} else if from, to := day(u.From), day(u.To); from == to {
		summary += ", on " + to
	} else {
		summary += ", from " + from + " to " + to
	}

	if u.Skipped > 0 {
		summary += "; skipped " + text.Count(u.Skipped, "file") + " with no agent's conversation"
	}
	if len(u.Unread) > 0 {
		summary += "; " + text.Count(len(u.Unread), "file") + " could not be read, so no skill is called unused"
	}
	return summary
}

// HasUsage reports whether any conversation was read, without which 0 uses means nothing.
func (r *Report) HasUsage() bool { return r.Usage != nil && r.Usage.Conversations > 0 }

// LastDay is the date of a skill's latest use, "never", "not listed" or "unknown".
func (u *Usage) LastDay(s Skill) string {
	switch {
	case s.Uses > 0:
		return day(s.LastUsed)
	case len(u.Unread) > 0:
		return "unknown"
	case s.ListedIn == 0 && !s.Shelved:
		return "not listed"
	}
	return "never"
}

func day(t time.Time) string { return t.Local().Format(time.DateOnly) }

// countUses must run before Skills is sorted, while it has the order of entries.
func (r *run) countUses(ctx context.Context, sent *meter) error {
	if r.History == nil {
		return nil
	}

	r.Usage = &Usage{}
	logs, err := r.readLogs(ctx)
	if err != nil {
		return err
	}

	lendListings(logs)
	t := tally{Report: r.Report, meter: sent, since: r.History.Since.Unix(), seen: map[uint64]bool{}, byName: r.skillsByName()}
	for _, log := range slices.Backward(logs) { // an original before its resumed copies
		t.add(log)
	}

	for i := range r.Skills {
		s := &r.Skills[i]
		s.LoadedTokens = s.Tokens.Body * s.Uses
		r.Usage.ListedTokens += s.ListedTokens
		r.Usage.LoadedTokens += s.LoadedTokens
		if s.Uses == 0 && len(r.Usage.Unread) == 0 {
			r.Usage.UnusedTokens += s.ListedTokens
		}
	}
	return nil
}

// skillsByName has every name that an agent may call a skill by. A folder's
// name comes before any other, and a project's skill before the user's.
func (r *run) skillsByName() map[string]*Skill {
	byName := map[string]*Skill{}
	for i, entry := range slices.Backward(r.entries) {
		byName[entry.Name[strings.LastIndex(entry.Name, ":")+1:]] = &r.Skills[i]
		byName[entry.Head.Name] = &r.Skills[i]
	}

	for i, entry := range slices.Backward(r.entries) {
		byName[entry.Name] = &r.Skills[i]
	}
	return byName
}

// A tally adds up conversations, counting once what several of them share.
type tally struct {
	*Report
	meter  *meter
	since  int64
	seen   map[uint64]bool
	byName map[string]*Skill
}

func (t *tally) add(log usageLog) {
	events, uses := 0, 0
	for _, event := range log.Events {
		if t.include(event) {
			events++
		}
	}

	for _, use := range log.Uses {
		if t.include(use.mark) {
			uses++
			t.countUse(use)
		}
	}

	// Mark them as seen only after counting, because the events of one record share a key.
	for _, event := range log.Events {
		t.seen[event.Key] = true
	}

	for _, use := range log.Uses {
		t.seen[use.Key] = true
	}

	if events+uses == 0 {
		return
	}

	requests := 0
	if events > 0 { // requests have neither ID nor time, so they are shared out like the events
		requests = (log.Requests*events + len(log.Events)/2) / len(log.Events)
	}

	t.Usage.Conversations++
	t.Usage.Requests += requests
	t.countListed(log, requests)
}

// include reports whether a mark is new and in the period, and widens the period to it.
func (t *tally) include(m mark) bool {
	if m.Time < t.since || t.seen[m.Key] {
		return false
	}

	at := time.Unix(m.Time, 0).UTC()
	if t.Usage.From.IsZero() || at.Before(t.Usage.From) {
		t.Usage.From = at
	}
	if at.After(t.Usage.To) {
		t.Usage.To = at
	}
	return true
}

func (t *tally) countUse(use loggedUse) {
	s := t.byName[use.Skill]
	if s == nil {
		if !use.Command {
			t.UnknownUses[use.Skill]++
		}
		return
	}

	s.Uses++
	if use.Inferred {
		s.InferredUses++
	}
	if at := time.Unix(use.Time, 0).UTC(); at.After(s.LastUsed) {
		s.LastUsed = at
	}
}

func unusedFindings(r *Report) []Finding {
	finding := Finding{Kind: "unused", Per: "request"}
	unused := r.Unused()
	for _, s := range unused {
		finding.Skills = append(finding.Skills, s.Name)
		finding.Saves += s.AlwaysOn
	}

	if len(finding.Skills) == 0 {
		return nil
	}

	finding.Message = fmt.Sprintf("Shelve %s, not used in %s (shelf shelve --unused)", text.Some(finding.Skills, 3), chancesOf(unused))
	return []Finding{finding}
}
