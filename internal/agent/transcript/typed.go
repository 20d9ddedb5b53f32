package transcript

import (
	"strings"

	"github.com/tidwall/gjson"
)

// TypedPrompt returns the part of a prompt that a person typed. It is empty for
// another agent's message or a notification.
func TypedPrompt(s string) string {
	s = strings.TrimSpace(withoutTags(s, "system-reminder", "system_reminder", "local-command-stdout", "local-command-stderr",
		"local-command-caveat", "ide_opened_file", "ide_selection", "ide_diagnostics",
		"bash-input", "bash-stdout", "bash-stderr", "user-prompt-submit-hook",
		"command-name", "command-message", "command-args"))

	if isRelayed(s) {
		return ""
	}

	s = strings.TrimSpace(withoutTags(s, "task-notification", "bash-notification", "agent-notification", "subagent_notification"))
	if isNotice(s) {
		return ""
	}
	return s
}

// isRelayed reports whether s is another agent's message. The harness adds its
// own advice after the envelope, so none of such a prompt is the person's.
func isRelayed(s string) bool {
	first, rest, _ := strings.Cut(s, "\n")
	introduced := hasAnyPrefix(first, "Another Claude session sent a message", "A peer session sent a message")
	if introduced {
		s = strings.TrimSpace(rest)
	}

	for _, tag := range []string{"teammate-message", "agent-message", "cross-session-message"} {
		if hasAnyPrefix(s, "<"+tag+" ", "<"+tag+">") {
			return true
		}
	}
	return strings.HasPrefix(s, "<channel source=") || (introduced && strings.HasSuffix(strings.TrimSpace(first), ":"))
}

// isNotice reports whether s is the harness's own wording.
func isNotice(s string) bool {
	backgroundTask := strings.HasPrefix(s, `{"task_id":`) && gjson.Get(s, "task_type").Exists()
	return backgroundTask || hasAnyPrefix(s, "Operation stopped by hook:", "Stop hook feedback:", "[SYSTEM NOTIFICATION",
		"Full transcript available at: ", "Read the output file to retrieve the result",
		"This session is being continued from a previous conversation", "Unknown skill: ", "Unknown slash command: ")
}

// fromMachine reports whether Claude Code's labels say that no person sent a prompt.
func fromMachine(origin gjson.Result, promptSource string) bool {
	kind := origin.Get("kind").Str
	if kind != "" {
		return kind != "human"
	}
	return promptSource == "system"
}
