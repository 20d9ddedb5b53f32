package distill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/skill"
)

// bodyBudget leaves room under 5,000 tokens for the introduction and the headings.
const bodyBudget = 4400

// A priority is the order in which pieces get a place in the body.
type priority int

const (
	firstRequest priority = iota
	turns
	fileNames
	finalExample
	workingCommands
	questions
	longCommands
	lookingCommands
)

// A piece is text that is in the body whole or not at all.
type piece struct {
	priority priority
	text     string
	label    string // a line before each run of pieces that share it
	inBody   bool
}

// A section is a heading of a draft. If a piece does not fit, the whole section
// is also written to a file that is read on demand.
type section struct {
	heading, lead string
	fence         string // if set, the pieces are lines of one block in this language
	pieces        []piece

	reference, elsewhere string
}

func (s *section) add(priority priority, text string) {
	s.pieces = append(s.pieces, piece{priority: priority, text: text})
}

// layOut returns the body, and the files for what it has no room for.
func layOut(sections []section) (string, []skill.File) {
	choosePieces(sections)

	var body strings.Builder
	var references []skill.File
	for _, s := range sections {
		if len(s.pieces) == 0 {
			continue
		}

		body.WriteString("\n## " + s.heading + "\n")

		kept := slices.DeleteFunc(slices.Clone(s.pieces), func(p piece) bool { return !p.inBody })
		if len(kept) < len(s.pieces) {
			body.WriteString("\n" + fmt.Sprintf(s.elsewhere, s.reference) + "\n")
			references = append(references, skill.File{Path: s.reference, Data: []byte("# " + s.heading + "\n" + s.render(s.pieces))})
		}

		if len(kept) > 0 {
			body.WriteString(escapePrices(s.render(kept)))
		}
	}

	return body.String(), references
}

// choosePieces fills the body by priority, and within one the shortest first:
// a typed correction is short, and a pasted log is not.
func choosePieces(sections []section) {
	const (
		largestPiece  = bodyBudget / 2
		bytesPerToken = 10 // more than any text has, so a longer piece need not be counted
	)

	var all []*piece
	for _, s := range sections {
		for i := range s.pieces {
			all = append(all, &s.pieces[i])
		}
	}

	slices.SortStableFunc(all, func(a, b *piece) int {
		return cmp.Or(cmp.Compare(a.priority, b.priority), len(a.text)-len(b.text))
	})

	left := bodyBudget
	labelled := map[string]bool{"": true}
	for _, p := range all {
		room := min(left, largestPiece)
		if len(p.text) > room*bytesPerToken || changesOnLoad().MatchString(p.text) {
			continue
		}
		if isCommand := p.label != ""; isCommand && numberedArgument().MatchString(p.text) {
			continue
		}

		cost := index.Count(escapePrices(p.text)) + 1
		if !labelled[p.label] {
			cost += index.Count(p.label) + 1
		}

		if cost <= room {
			p.inBody, labelled[p.label] = true, true
			left -= cost
		}
	}
}

func (s section) render(pieces []piece) string {
	var content strings.Builder
	label := ""
	for _, p := range pieces {
		if p.label != label {
			label = p.label
			content.WriteString(label + "\n")
		}

		if s.fence == "" {
			content.WriteString("\n")
		}
		content.WriteString(p.text)
	}

	rendered := content.String()
	if s.fence != "" {
		rendered = "\n" + fenced(s.fence, rendered)
	}
	if s.lead != "" {
		rendered = "\n" + s.lead + "\n" + rendered
	}
	return rendered
}

// Claude Code runs or fills in these as it loads a body, even inside a fence.
// Text that has any stays exact in a reference file instead.
var (
	changesOnLoad    = lazy.Regexp("(?:^|\\s)!`|```!|\\$(?:ARGUMENTS|\\{CLAUDE_)")
	numberedArgument = lazy.Regexp(`\$\d\d?\b`)
)

// escapePrices keeps a price such as $5 from being taken for an argument.
func escapePrices(s string) string { return numberedArgument().ReplaceAllString(s, `\$0`) }

// stripDollars keeps an agent from substituting arguments into text that must be in
// the body.
func stripDollars(s string) string { return strings.ReplaceAll(s, "$", "") }

// fenced puts text in a block that it cannot close.
func fenced(language, content string) string {
	fence := "```"
	for strings.Contains(content, fence) {
		fence += fence[:max(len(fence)/4, 1)]
	}
	return fence + language + "\n" + strings.TrimSuffix(content, "\n") + "\n" + fence + "\n"
}
