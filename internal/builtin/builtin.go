// Package builtin holds the skill that tells an agent how to find shelved ones,
// how to make a skill of a conversation, and how to keep memories and notes.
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
description: Finds skills that are installed but not listed here. Before starting any unfamiliar or specialised task, run shelf search "the task", then shelf load NAME for a match. Also use when asked to turn this conversation, or what was just done, into a skill.
---

More skills are installed than your listing shows.

1. Run ` + "`shelf search \"the task, or a few keywords\"`" + `. The best matches come first.
2. If one fits, run ` + "`shelf load NAME`" + ` and follow its instructions.
3. Read a file that it mentions with ` + "`shelf load NAME FILE`" + `.

If nothing fits, try other words once, then carry on without a skill.

## Making this conversation a skill

1. Run ` + "`shelf distill --last --request`" + `. It prints the evidence, and the schema of an answer. For one topic, add ` + "`--focus \"the topic\"`" + ` here and in step 3.
2. Save your answer as JSON in a temporary file. Keep it short, and say only what the evidence shows.
3. Run ` + "`shelf distill --last --answer FILE --install`" + `. Tell the user where the skill is, and what was dropped.
4. If it offers an edit to an existing skill, show the diff. Once the user agrees, run it again with ` + "`--apply`" + `.

"Nothing worth keeping" is a normal result. Add ` + "`--force`" + ` only if the user still wants a skill.

## Memories and task notes

Search finds these too, as memory:NAME and note:NAME, and load reads them.

- Keep a lasting fact or correction with ` + "`shelf memory add`" + ` (see its --help). Search first, and edit one that exists. Leave out secrets, progress, and what the code already says.
- For a long task, run ` + "`shelf notes new`" + `, then ` + "`notes start`" + `, ` + "`notes done`" + ` and ` + "`notes block`" + ` as you go. ` + "`shelf notes recite`" + ` tells you where you were.
- To change a memory, a note or one of this project's own skills (` + "`shelf edit NAME`" + `), pass the hash from ` + "`shelf load NAME --json`" + ` as ` + "`--if-hash`" + `. If it is stale you get the current text: redo your change on that.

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
