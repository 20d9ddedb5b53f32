package transcript

import "github.com/shelf-skills/shelf/internal/text"

// Skipped says what could not be read or was left out, or is empty.
func (c *Conversation) Skipped() string {
	if c.Damaged == 0 {
		return ""
	}
	return "Skipped " + text.Count(c.Damaged, "damaged record") + "."
}
