package resolver

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// skipWithheld drops the chosen skills that are not meant for consumers, unless
// the selection spells out their name or folder.
func (s Selection) skipWithheld(chosen []choice, f *finding) ([]choice, error) {
	if !s.many() {
		return chosen, nil
	}

	var kept []choice
	for _, c := range chosen {
		if c.withheld == "" || s.names(c) {
			kept = append(kept, c)
			continue
		}

		f.notes = append(f.notes, fmt.Sprintf("skipped %s: %s; take it with --skill %s", c.Dir, c.withheld, text.ShellWord(c.Name)))
	}

	if len(kept) == 0 {
		return nil, fault.New(fault.NoSkill, "these skills are for their source's own use: %s", text.Some(namesOf(chosen), 30)).
			WithHint("take one with --skill NAME")
	}
	return kept, nil
}

// names reports whether c is selected exactly, and not by a pattern.
func (s Selection) names(c choice) bool {
	return slices.ContainsFunc(s.Skills, func(glob string) bool {
		return glob == c.Name || glob == c.declaredName || path.Clean(glob) == c.Dir
	})
}

// skipClashes leaves one of a namespace's skills for each folder: the one that
// is installed there, or else the one published under that name, or else the first.
func (s *session) skipClashes(choices []choice) {
	rank := func(c choice) int {
		switch {
		case s.locked[c.Name].Source == c.source:
			return 2
		case c.source.Base() == c.Name:
			return 1
		}
		return 0
	}

	owners := map[string]choice{}
	for _, c := range choices {
		folder := strings.ToLower(c.Name)
		owner, taken := owners[folder]
		if c.skip == "" && (!taken || rank(c) > rank(owner)) {
			owners[folder] = c
		}
	}

	for i, c := range choices {
		owner := owners[strings.ToLower(c.Name)]
		if c.skip == "" && owner.source != c.source {
			choices[i].skip = fmt.Sprintf("%s: %s has the folder %s; add it on its own, with --as NAME", c.source, owner.source, owner.Name)
		}
	}
}

// offer takes a skill as meant for consumers wherever it lies, unless it is marked internal.
func (c *choice) offer() {
	if !c.internal {
		c.withheld = ""
	}
}
