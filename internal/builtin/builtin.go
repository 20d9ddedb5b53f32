// Package builtin holds the skill that tells an agent how to find shelved ones.
//
// [Document] is its SKILL.md. It ends in a checksum, so [Unedited] tells the
// text of any version of shelf from one that a person wrote or changed.
package builtin

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Name is the skill's name and folder.
const Name = "shelf"

const stampPrefix = "<!-- written by shelf, format 1: "

const content = `---
name: shelf
description: Finds skills that are installed but not listed here. Before starting any unfamiliar or specialised task, run shelf search "the task", then shelf load NAME for a match.
---

More skills are installed than your listing shows.

1. Run ` + "`shelf search \"the task, or a few keywords\"`" + `. The best matches come first.
2. If one fits, run ` + "`shelf load NAME`" + ` and follow its instructions.
3. Read a file that it mentions with ` + "`shelf load NAME FILE`" + `.

If nothing fits, try other words once, then carry on without a skill.

`

// Document returns the skill's SKILL.md.
func Document() []byte { return []byte(stamped(content)) }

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
