package index

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/text"
	"github.com/shelf-skills/shelf/skill"
)

// describe is what a listing says of a skill.
func describe(s *skill.Skill) string { return cmp.Or(s.Description, s.Lead) }

// line is one skill's entry in the text listing.
func line(name, description string) string {
	if description == "" {
		return "- " + inert(name) + "\n"
	}
	return "- " + inert(name) + ": " + inert(description) + "\n"
}

var tagStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<([\pL_/!?|])`) })

// inert folds s onto one line in which no tag or comment can open or close.
func inert(s string) string {
	s = text.Line(s)
	if strings.Contains(s, "<") {
		s = tagStart().ReplaceAllString(s, "&lt;$1")
	}
	return strings.ReplaceAll(s, "-->", "--&gt;")
}
