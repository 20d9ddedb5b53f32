package transcript

import "strings"

// TypedPrompt returns the part of a prompt that a person typed. It is empty for
// another agent's message or a notification.
func TypedPrompt(s string) string {
	return strings.TrimSpace(withoutTags(s, "system-reminder", "task-notification"))
}
