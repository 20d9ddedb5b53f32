// Package dream finds what recurs across conversations, and proposes changes
// to a project's memories and skills.
//
// Start with [Gather], then [Propose]. A [Queue] holds proposals for review.
//
// Nothing but accepting a proposal changes the project. A pattern needs two
// independent conversations, every quote is checked against its file, and
// neither tool output nor a contradiction ever becomes a rule.
package dream

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/distill"
	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/home"
	"github.com/shelf-skills/shelf/internal/rank"
)

// DefaultLimit is how many proposals one sitting can review.
const DefaultLimit = 10

// Options adjust [Propose].
type Options struct {
	Root  string // the project
	Dirs  home.Dirs
	Focus string // keep only what is about this
	Limit int    // 0 for DefaultLimit

	Advice Advice // from a [Consultation], if there was one
}

// A finding is a pattern, before it is weighed against what the project knows.
type finding struct {
	kind      Kind
	subject   string // names it
	summary   string
	worth     float64 // of its sort, against the others
	witnesses []witness
	leading   int // how many witnesses are quoted even if they share a conversation

	description, body string             // of a memory
	skill             string             // that was in use each time
	draft             *distill.Draft     // of a new skill
	commands          []string           // that it recommends
	first             *evidence.Evidence // the conversation that a new skill names as its source
}

func (f finding) conversations() int { return len(onePerThread(f.witnesses)) }

func (f finding) score() float64 { return f.worth * math.Log2(1+float64(f.conversations())) }

// Propose merges the evidence into proposals, best first, with no model. It
// leaves out what the project already says and what was reviewed before, and
// writes nothing.
func Propose(ctx context.Context, sources []Source, opts Options) ([]Proposal, error) {
	known, err := readKnowledge(opts.Root, opts.Dirs)
	if err != nil {
		return nil, err
	}
	queue, limit := OpenQueue(opts.Root, opts.Dirs), cmp.Or(opts.Limit, DefaultLimit)
	proposals := []Proposal{}
	// Two changes to one file have one base, so the second waits for the next run.
	offer := func(p Proposal) error {
		if p.Target != "" && slices.ContainsFunc(proposals, func(other Proposal) bool { return other.Target == p.Target }) {
			return nil
		}
		open, err := queue.Undecided([]Proposal{p})
		if len(open) > 0 && !slices.ContainsFunc(proposals, func(other Proposal) bool { return other.ID == p.ID }) {
			proposals = append(proposals, p)
		}
		return err
	}
	for _, f := range about(opts.Focus, opts.Advice.before(findPatterns(threadsOf(sources))), finding.text) {
		if len(proposals) == limit || ctx.Err() != nil {
			break
		}
		p, ok, err := known.propose(f)
		if ok && err == nil {
			err = offer(p)
		}
		if err != nil {
			return nil, err
		}
	}
	chores, err := known.upkeep(ctx)
	if err != nil {
		return nil, err
	}
	for _, p := range about(opts.Focus, chores, func(p Proposal) string { return p.Summary + "\n" + p.Diff }) {
		if len(proposals) == limit {
			break
		}
		if err := offer(p); err != nil {
			return nil, err
		}
	}
	return proposals, nil
}

// Independent counts the conversations among sources, taking a resumed copy
// with its original and leaving out sub-agents.
func Independent(sources []Source) int { return len(threadsOf(sources)) }

func findPatterns(threads []thread) []finding {
	rules, uses := rulesOf(threads), usesOf(threads)
	contradictions, forbidden := refusals(threads, uses, rules)
	for i := range uses {
		uses[i] = slices.DeleteFunc(uses[i], func(u use) bool { return forbidden[u.text] })
	}
	found := slices.Concat(repeatedRules(rules), recurringFailures(threads, forbidden), procedures(threads, uses), usualChecks(uses), contradictions)
	found = slices.DeleteFunc(found, func(f finding) bool { return f.conversations() < 2 })
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(b.score(), a.score()) })
	return found
}

func (f finding) text() string {
	all := append([]string{f.summary, f.skill}, f.commands...)
	for _, w := range f.witnesses[:min(len(f.witnesses), maxQuotes)] {
		all = append(all, w.text)
	}
	return strings.Join(all, "\n")
}

// about keeps the items that match a topic, in their order.
func about[T any](topic string, items []T, textOf func(T) string) []T {
	if strings.TrimSpace(topic) == "" {
		return items
	}
	docs := make([]rank.Document, len(items))
	for i, item := range items {
		docs[i].Summary = textOf(item)
	}
	matches := rank.Build(docs).Search(topic)
	slices.SortFunc(matches, func(a, b rank.Match) int { return a.Doc - b.Doc })
	kept := make([]T, len(matches))
	for i, m := range matches {
		kept[i] = items[m.Doc]
	}
	return kept
}
