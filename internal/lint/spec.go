package lint

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

const (
	maxNameLength          = 64
	maxCompatibilityLength = 500
	advisedBodyLines       = 500
)

const nameRule = "lowercase letters and digits, with single hyphens between them"

// isSpecName reports whether name is spelled as the specification asks, in any script.
func isSpecName(name string) bool {
	invalid := func(r rune) bool {
		return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	}
	return name == strings.ToLower(name) && !strings.ContainsFunc(name, invalid) && !slices.Contains(strings.Split(name, "-"), "")
}

func isReserved(name string) bool { return name == "shelf" || name == "synced" }

func (c *checker) checkName() {
	line := c.Fields.Get("name").Line
	if skill.SafeName(c.Name) && !isSpecName(c.Name) {
		c.add(Error, "name-format", c.Document, line, "the name %q must be %s", c.Name, nameRule)
	} else if isReserved(c.Name) {
		c.add(Error, "name-reserved", c.Document, line, "the name %s is reserved; choose another", c.Name)
	}
}

func (c *checker) checkSpec() {
	c.checkName()

	compatibility := c.Fields.Get("compatibility")
	if length := utf8.RuneCountInString(compatibility.Text); length > maxCompatibilityLength {
		c.add(Error, "compatibility-length", c.Document, compatibility.Line, "compatibility has %d characters; the limit is %d", length, maxCompatibilityLength)
	}

	c.checkShapes()
	c.checkKeys()
	if lines := strings.Count(c.Body, "\n"); lines > advisedBodyLines {
		c.add(Note, "long-body", c.Document, c.BodyLine, "the body has %d lines, all loaded on every use; past %d, move detail to other files", lines, advisedBodyLines)
	} else if strings.TrimSpace(c.Body) == "" {
		c.add(Warning, "empty-body", c.Document, 0, "has no instructions after the frontmatter")
	}
}

func (c *checker) checkShapes() {
	for _, key := range []string{"license", "compatibility"} {
		if field := c.Fields.Get(key); field.Line > 0 && field.Text == "" {
			c.add(Warning, "field-shape", c.Document, field.Line, "%s should be text, and not empty", key)
		}
	}

	metadata := c.Fields.Get("metadata")
	if metadata.Kind == skill.List || metadata.Text != "" {
		c.add(Warning, "field-shape", c.Document, metadata.Line, "metadata should be a map of keys to text")
		return
	}

	for _, item := range metadata.Items {
		if item.Kind != skill.Scalar {
			c.add(Note, "nested-metadata", c.Document, item.Line, "metadata.%s is not text, which the specification asks for", item.Key)
		}
	}
}

func (c *checker) checkKeys() {
	specified := []string{"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
	known := slices.Concat(specified, []string{"when_to_use", "disable-model-invocation", "user-invocable", "disallowed-tools", "argument-hint"})
	letters := strings.NewReplacer("-", "", "_", "")
	var extra []string
	var line int
	for _, field := range c.Fields {
		meant := slices.IndexFunc(known, func(key string) bool { return strings.EqualFold(letters.Replace(key), letters.Replace(field.Key)) })
		switch {
		case meant >= 0 && known[meant] != field.Key:
			c.add(Warning, "misspelt-key", c.Document, field.Line, "agents read %s, not %s", known[meant], field.Key)
		case field.Key == "shelf.requires":
			c.add(Warning, "misspelt-key", c.Document, field.Line, "shelf.requires is read only under metadata")
		case !slices.Contains(specified, field.Key):
			extra = append(extra, field.Key)
			if line == 0 {
				line = field.Line
			}
		}
	}

	if len(extra) > 0 {
		c.add(Note, "extra-keys", c.Document, line, "not in the specification, so strict validators object: %s", text.Some(extra, 8))
	}
}
