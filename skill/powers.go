package skill

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const pluginManifest = ".claude-plugin/plugin.json"

// Powers is what a skill can run, or permit an agent to do without asking.
type Powers struct {
	Scripts      []string `json:"scripts,omitempty"`       // files that are programs; an agent may choose to run them
	Hooks        bool     `json:"hooks,omitempty"`         // Claude Code registers commands when the skill is used
	LoadCommands []string `json:"load_commands,omitempty"` // Claude Code runs these as it loads the skill
	Tools        []string `json:"tools,omitempty"`         // allowed-tools
	Plugin       bool     `json:"plugin,omitempty"`        // it loads as a plugin, which can bring hooks and MCP servers
}

// Powers reports what the skill can run. It runs nothing itself.
func (b *Bundle) Powers() Powers {
	hooks := b.Fields.Get("hooks")
	powers := Powers{Hooks: hooks.Text != "" || len(hooks.Items) > 0, Tools: b.AllowedTools}
	for _, command := range b.LoadCommands() {
		powers.LoadCommands = append(powers.LoadCommands, command.Text)
	}

	for _, file := range b.Files {
		powers.Plugin = powers.Plugin || strings.EqualFold(file.Path, pluginManifest)
		if file.script() {
			powers.Scripts = append(powers.Scripts, file.Path)
		}
	}
	return powers
}

func (f File) script() bool {
	extension := strings.ToLower(path.Ext(f.Path))
	programs := []string{
		".sh", ".bash", ".zsh", ".fish", ".ps1", ".bat", ".cmd", ".exe", ".applescript",
		".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".lua",
	}

	// Some file systems mark every file executable, so the bit counts only without an extension.
	return slices.Contains(programs, extension) || bytes.HasPrefix(f.Data, []byte("#!")) || (f.Exec && extension == "")
}

// A Command is shell text in a skill's body.
type Command struct {
	Text string
	Line int // in the file
}

// LoadCommands lists each !`command` and ```! block in the body. Claude Code
// substitutes them as text, so those inside code samples count too.
func (s *Skill) LoadCommands() []Command {
	var commands []Command
	line, counted := s.BodyLine, 0
	for at := 0; at < len(s.Body); at++ {
		if s.Body[at] != '!' {
			continue
		}

		before, after := s.Body[:at], s.Body[at+1:]
		previous, _ := utf8.DecodeLastRuneInString(before)
		var command string
		var closed bool
		if strings.HasSuffix(before, "```") {
			command, _, closed = strings.Cut(after, "```")
		} else if strings.HasPrefix(after, "`") && (at == 0 || unicode.IsSpace(previous) || previous == '\uFEFF') {
			command, _, closed = strings.Cut(after[1:], "`")
		}

		if closed && strings.TrimSpace(command) != "" {
			line += strings.Count(s.Body[counted:at], "\n")
			commands = append(commands, Command{Text: strings.TrimSpace(command), Line: line})
			counted = at
			at += len(command)
		}
	}

	return commands
}
