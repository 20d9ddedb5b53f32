// Package builtin holds the skill that tells an agent how to find shelved ones,
// how to make a skill of a conversation, and how to keep memories and notes.
//
// [Document] is its SKILL.md. It ends in a checksum, so [Unedited] tells the
// text of any version of shelf from one that a person wrote or changed.
package builtin

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"strings"
)

// Name is the skill's name and folder.
const Name = "shelf"

const stampPrefix = "<!-- written by shelf, format 1: "

//go:embed template.md
var template string

// Guide tells a model how to write a skill from a conversation.
//
//go:embed guide.md
var Guide string

// Document returns the skill's SKILL.md.
func Document() []byte {
	content := strings.Replace(template, "GUIDE", Guide, 1)
	return []byte(stamped(content))
}

func stamped(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s%s%x -->\n", text, stampPrefix, sum[:8])
}

// Unedited reports whether a document matches its checksum, whatever its line
// endings. That shows that replacing it loses nothing, not who wrote it.
func Unedited(document []byte) bool {
	whole := strings.ReplaceAll(string(document), "\r\n", "\n")
	text, _, _ := strings.Cut(whole, stampPrefix)
	return whole == stamped(text)
}
