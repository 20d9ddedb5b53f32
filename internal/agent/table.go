package agent

import "strings"

// All lists every known agent. Each row is defined in the file of its name.
func All() []Agent {
	return []Agent{
		claudeCode(),
		codex(),
		gemini(),
		openCode(),
		cursor(),
		copilot(),
		windsurf(),
		cline(),
		amp(),
		goose(),
		kiro(),
		roo(),
		qwen(),
		trae(),
		junie(),
	}
}

// Defaults are the agents of a manifest that names none.
func Defaults() []string { return []string{ClaudeCode, Codex} }

// IDs lists every agent's ID.
func IDs() []string {
	return IDsWhere(func(Agent) bool { return true })
}

// IDsWhere lists the IDs of the agents that pass a test.
func IDsWhere(test func(Agent) bool) []string {
	var ids []string
	for _, a := range All() {
		if test(a) {
			ids = append(ids, a.ID)
		}
	}
	return ids
}

// Find looks an agent up by its ID, or by its name as people type it:
// "gemini", "Gemini CLI" and "gemini-cli" are the same agent.
func Find(typed string) (Agent, bool) {
	typed = strings.ToLower(typed)
	for _, a := range All() {
		name := strings.ToLower(a.Name)
		isID := typed == a.ID || typed+"-code" == a.ID
		isName := typed == name || typed == strings.ReplaceAll(name, " ", "-")
		if isID || isName {
			return a, true
		}
	}
	return Agent{}, false
}
