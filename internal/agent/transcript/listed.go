package transcript

import (
	"strings"

	"github.com/tidwall/gjson"
)

// listed notes the skills of a listing that has a line "- NAME…" for each.
func (b *builder) listed(listing string) {
	if b.Listed == nil {
		b.Listed = map[string]int{}
	}

	for line := range strings.Lines(listing) {
		entry, isEntry := strings.CutPrefix(line, "- ")
		name, _, _ := strings.Cut(strings.TrimSpace(entry), ": ")
		name, _, _ = strings.Cut(name, " (") // the folder, then the skill's own name
		if _, known := b.Listed[name]; isEntry && !known && len(b.Listed) < maxUses {
			b.Listed[clip(name, maxSkillName)] = b.Requests
		}
	}
}

// skillListing takes a whole listing, or an addition to one. Additions alone
// do not show what else was there.
func (c *claudeCode) skillListing(attachment gjson.Result) {
	isAddition := attachment.Get("isInitial").Type == gjson.False
	content := attachment.Get("content").Str
	if content != "" && (!isAddition || c.b.Listed != nil) {
		c.b.listed(content)
	}
}

// developerMessage takes the listing from Codex's instructions, if they hold one.
func (r *codex) developerMessage(message string) {
	_, instructions, _ := strings.Cut(message, "<skills_instructions>")
	instructions, _, _ = strings.Cut(instructions, "</skills_instructions>")
	if _, listing, found := strings.Cut(instructions, "### Available skills\n"); found {
		listing, _, _ = strings.Cut(listing, "\n#")
		r.b.listed(listing)
	}
}
