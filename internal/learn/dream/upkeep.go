package dream

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory"
)

// cleanupProposals proposes to remove memories that repeat another, and what memories say
// of files that are gone. Age alone is no reason to forget.
func (k *knowledge) cleanupProposals(ctx context.Context) ([]Proposal, error) {
	findings, err := k.store.Check(ctx, 0)
	if err != nil {
		return nil, err
	}

	byPath := map[string]memory.Memory{}
	for _, m := range k.memories {
		byPath[m.Path] = m
	}

	for _, f := range findings {
		if f.Kind == memory.Secret { // a diff would show it
			delete(byPath, f.Path)
		}
	}

	var proposals []Proposal
	for _, f := range findings {
		m, ok := byPath[f.Path]
		if !ok || (f.Kind != memory.Duplicate && f.Kind != memory.MissingFile) {
			continue
		}

		kind, evidenceText, content := KindStale, f.Other, withoutLines(m, f.Other)
		if f.Kind == memory.Duplicate {
			kind, content = KindDuplicate, nil
			evidenceText, _, _ = strings.Cut(strings.TrimSpace(text.LF(m.Body)), "\n")
		}

		verb := "Trim"
		if content == nil {
			verb = "Remove"
		}

		p := newProposal(kind, m.Name+" "+f.Other, verb+" the memory "+m.Name+": it "+f.Message)
		lines := strings.Split(text.Decode(m.Data), "\n")
		if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, evidenceText) }); i >= 0 {
			p.Evidence = append(p.Evidence, Quote{m.Path, i + 1, strings.TrimSpace(lines[i])})
		}
		if err := p.Change(k.root, m.Path, content); err != nil {
			return nil, err
		}

		proposals = append(proposals, p)
	}

	return proposals, nil
}

// withoutLines returns a memory without the lines that name a file, or nil if
// that file is what the memory is about.
func withoutLines(m memory.Memory, file string) []byte {
	drop := func(s string) string {
		lines := slices.Collect(strings.Lines(s))
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, file) })
		return strings.Join(lines, "")
	}
	if strings.Contains(m.Description, file) || strings.TrimSpace(drop(m.Body)) == "" || !utf8.Valid(m.Data) {
		return nil
	}
	return []byte(drop(string(m.Data)))
}
