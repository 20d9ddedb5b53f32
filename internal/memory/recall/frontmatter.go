package recall

import (
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// keepFrontmatter returns the new content of a SKILL.md. A replacement with no
// frontmatter of its own is only the body, and goes under the current one.
func keepFrontmatter(current, replacement []byte) ([]byte, error) {
	old, err := skill.Parse(current, "")
	if err != nil {
		return nil, err
	}
	if hasProblem(old, "no-frontmatter") {
		return replacement, nil
	}

	given, err := skill.Parse(replacement, "")
	if err != nil {
		return nil, err
	}

	// Frontmatter below other text is an example, unless the file has its own there too.
	const below = "text-before-frontmatter"

	isExample := hasProblem(given, below) && !hasProblem(old, below)
	named := given.Name != "" || given.Description != ""
	switch {
	case isExample || len(given.Fields) == 0:
	case named:
		return replacement, nil
	case !hasProblem(given, "unclosed-frontmatter"):
		return nil, fault.Usage("the new text starts with frontmatter that has neither a name nor a description").
			WithHint("give the whole frontmatter, or leave it out to keep the present one")
	}
	return []byte(head(current, old) + text.Decode(replacement)), nil
}

// head is all that comes before the body, as written.
func head(data []byte, parsed *skill.Skill) string {
	document := text.Decode(data)
	if text.EndsLinesInCR(document) {
		document = strings.ReplaceAll(document, "\r", "\n")
	}
	if parsed.Body == "" {
		return strings.TrimSuffix(document, "\n") + "\n"
	}

	lines := strings.SplitAfterN(document, "\n", parsed.BodyLine)
	return strings.Join(lines[:len(lines)-1], "")
}

func hasProblem(parsed *skill.Skill, code string) bool {
	return slices.ContainsFunc(parsed.Problems, func(problem skill.Problem) bool { return problem.Code == code })
}
