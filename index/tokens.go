package index

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/index/internal/o200k"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// Tokens is what a skill costs in context, in o200k tokens. For models with
// another vocabulary it is an estimate.
type Tokens struct {
	Index     int `json:"index"`     // its line in a listing, sent with every request
	Body      int `json:"body"`      // sent when the skill is used
	Resources int `json:"resources"` // its other text files, each sent only when read
}

// Count returns the exact number of o200k tokens in text. The first call loads
// the vocabulary. It is safe for concurrent use.
func Count(text string) int { return o200k.Count(text) }

// Measure counts a skill's tokens. Binary files count as none, and so does the
// index line of a skill that only the user can run.
func Measure(bundle *skill.Bundle) Tokens {
	if bundle.IsSet() { // no agent reads it
		return Tokens{}
	}

	tokens := Tokens{Body: Count(bundle.Body)}
	if !bundle.Hidden {
		tokens.Index = Count(line(bundle.Folder, describe(bundle.Skill)))
	}

	for _, file := range bundle.Files {
		if file.Path != bundle.Document {
			tokens.Resources += Count(textOf(file.Data))
		}
	}
	return tokens
}

// textOf decodes a text file, and returns "" for a binary one.
func textOf(data []byte) string {
	if bytes.Contains(data, []byte{0, 0, 0}) { // not even UTF-16, so not worth a copy
		return ""
	}

	decoded := text.Decode(data)
	if strings.ContainsRune(decoded, 0) || !utf8.ValidString(decoded) {
		return ""
	}
	return decoded
}
