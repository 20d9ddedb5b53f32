// Package dream finds what recurs across conversations, and proposes changes
// to a project's memories and skills.
//
// Start with [Gather], then [Propose]. Code only counts; what people meant is
// judged by a writer, through a [Consultation]. A [Queue] holds proposals for review.
//
// Nothing but accepting a proposal changes the project. A pattern needs two
// independent conversations, and a writer's quotes must be the person's own words.
package dream

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/rank"
)

// DefaultLimit is how many proposals a run returns, unless told otherwise.
const DefaultLimit = 10

const (
	minConversations = 2
	maxQuotes        = 10
)

// Options adjust [Propose].
type Options struct {
	Root  string // the project
	Dirs  home.Dirs
	Focus string // keep only what is about this
	Limit int    // 0 for DefaultLimit

	Answer *Answer // of a [Consultation], if there was one
}

// A Result is what [Propose] found.
type Result struct {
	Proposals []Proposal `json:"proposals"`
	Groups    []Group    `json:"groups"`            // only when no writer answered
	Dropped   []string   `json:"dropped,omitempty"` // each thing that was not taken, and why
}

// Propose returns the writer's proposals that pass the checks, followed by those for
// recurring commands and outdated memories. It writes nothing.
func Propose(ctx context.Context, sources []Source, opts Options) (Result, error) {
	known, err := readKnowledge(opts.Root, opts.Dirs)
	if err != nil {
		return Result{}, err
	}

	threads := threadsOf(sources)
	limit := cmp.Or(opts.Limit, DefaultLimit)
	result := Result{Proposals: []Proposal{}, Groups: []Group{}}

	var written []Proposal
	if opts.Answer != nil {
		written, result.Dropped = known.check(opts.Answer, threads)
	} else {
		result.Groups = filterByTopic(opts.Focus, groupSimilarRequests(threads), func(g Group) string { return quotedText(g.Requests) })
	}

	if extra := len(result.Groups) - limit; extra > 0 {
		result.Groups = result.Groups[:limit]
		result.Dropped = append(result.Dropped, fmt.Sprintf("%d more groups of like requests: they are past --limit", extra))
	}

	commands, err := known.usualCommands(threads)
	if err != nil {
		return Result{}, err
	}

	cleanups, err := known.cleanupProposals(ctx)
	if err != nil {
		return Result{}, err
	}

	all := slices.Concat(written, commands, cleanups)
	undecided, err := OpenQueue(opts.Root, opts.Dirs).Undecided(all)
	if err != nil {
		return Result{}, err
	}

	wanted := filterByTopic(opts.Focus, undecided, func(p Proposal) string { return p.Summary + "\n" + p.Diff + quotedText(p.Evidence) })

	for i, p := range all {
		sameID := func(other Proposal) bool { return other.ID == p.ID }
		sameTarget := func(other Proposal) bool { return other.Target == p.Target }
		isWanted := slices.ContainsFunc(wanted, sameID)
		fromWriter := i < len(written)

		switch {
		case !isWanted && !fromWriter: // the user asked not to see it
		case !slices.ContainsFunc(undecided, sameID):
			result.drop(p, "it was reviewed before")
		case !isWanted:
			result.drop(p, "it is outside --focus")
		case slices.ContainsFunc(result.Proposals, sameTarget):
			result.drop(p, "another proposal changes the same file; review that, and dream again")
		case len(result.Proposals) == limit:
			result.drop(p, "it is past --limit")
		default:
			result.Proposals = append(result.Proposals, p)
		}
	}

	return result, nil
}

func (r *Result) drop(p Proposal, reason string) {
	r.Dropped = append(r.Dropped, fmt.Sprintf("“%s”: %s", abridge(p.Summary, 80), reason))
}

func quotedText(quotes []Quote) string {
	var all strings.Builder
	for _, q := range quotes {
		all.WriteString("\n" + q.Quote)
	}
	return all.String()
}

// filterByTopic keeps the items that match a topic, in their order.
func filterByTopic[T any](topic string, items []T, textOf func(T) string) []T {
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
	for i, match := range matches {
		kept[i] = items[match.Doc]
	}
	return kept
}
