package memory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// headLines is how far down a file with broken frontmatter a label is looked for.
const headLines = 30

// label matches "type: user" and "scope: private" as people type them, which is
// often not YAML: with any case, spacing, quotes or colon.
var label = lazy.Regexp(`(?im)^[\t\p{Zs}\p{Cf}"'*-]*(type|类型|scope)[\t\p{Zs}"'*]*[:：=][\s\p{Zs}\p{Pi}"'*\[-]*(\pL+)`)

// fieldNamed is Fields.Get without regard to case or spaces around the key.
func fieldNamed(fields skill.Fields, key string) skill.Field {
	for _, field := range slices.Backward(fields) {
		if strings.EqualFold(strings.TrimSpace(field.Key), key) {
			return field
		}
	}
	return skill.Field{}
}

// declaredType is empty if the frontmatter gives none.
func declaredType(doc *skill.Skill) Type {
	metadata := fieldNamed(doc.Fields, "metadata").Items
	written := cmp.Or(fieldNamed(doc.Fields, "type").Text, fieldNamed(metadata, "type").Text)
	declared := Type(strings.ToLower(strings.TrimSpace(written)))
	if declared.check() == nil || doc.Frontmatter == "" {
		return declared
	}

	for _, match := range label().FindAllStringSubmatch(doc.Frontmatter, -1) {
		typed := Type(strings.ToLower(match[2]))
		continues := strings.HasPrefix(string(declared), string(typed)) // as in user-research
		if !strings.EqualFold(match[1], "scope") && !continues {
			return typed
		}
	}
	return declared
}

// mayBePrivate reports whether a file is to stay out of the team's folder: its
// type is user or unknown, or its first lines hold such a label.
func (m Memory) mayBePrivate() bool {
	if m.Type == User || m.Type.check() != nil {
		return true
	}

	lines := strings.SplitN(text.Decode(m.Data), "\n", headLines+1)
	head := strings.Join(lines[:min(len(lines), headLines)], "\n")
	for _, match := range label().FindAllStringSubmatch(head, -1) {
		if slices.Contains([]string{"user", "private", "personal", "用户"}, strings.ToLower(match[2])) {
			return true
		}
	}
	return false
}
