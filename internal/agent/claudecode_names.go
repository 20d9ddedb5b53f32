package agent

import (
	"strings"
	"unicode"
)

// claudeNames are the names that Claude Code's skills already answer to.
type claudeNames map[string]bool

func newClaudeNames(found []Skill) claudeNames {
	names := claudeNames{}
	for _, s := range found {
		names[s.Folder] = true
	}
	return names
}

// label returns "FOLDER (NAME)" if the skill's name is free and can be typed
// as a command, and takes that name. Otherwise it returns the folder alone.
func (taken claudeNames) label(s Skill) string {
	fromPlugin := s.Path == ""
	inUse := taken[s.Name] || claudeReserves(s.Name) || claudeReplaced(s.Name) > 0
	if fromPlugin || inUse || !isCommandName(s.Name) {
		return s.Folder
	}

	taken[s.Name] = true
	return s.Folder + " (" + s.Name + ")"
}

func isCommandName(name string) bool {
	unfit := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number) && !strings.ContainsRune("-_.:", r)
	}
	return name != "" && !strings.ContainsFunc(name, unfit)
}

// claudeReserves reports whether one of Claude Code's own skills hides any
// other of this name.
func claudeReserves(name string) bool {
	return name == "claude-api" || name == "workflow-authoring"
}

// claudeReplaced returns the part of claudeOwnSkills that a skill of this name
// frees, by replacing one of Claude Code's own.
func claudeReplaced(name string) (columns int) {
	return map[string]int{
		"code-review":              1076,
		"dataviz":                  1448,
		"fewer-permission-prompts": 192,
		"init":                     7,
		"keybindings-help":         249,
		"loop":                     345,
		"plugin-authoring":         276,
		"run":                      369,
		"security-review":          18,
		"simplify":                 189,
		"update-config":            708,
	}[name]
}
