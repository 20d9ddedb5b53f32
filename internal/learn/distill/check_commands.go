package distill

import (
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/shell"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// blank stands for a <placeholder> while a command is parsed, where the brackets would be redirections.
const blank = "\uE000"

var placeholder = lazy.Regexp(`<[^\s<>|&;(](?:[^<>\n&;]*[^\s<>&;])?>|\{\{[^{}\n]+\}\}|\[(?:REDACTED:[\w-]+|EMAIL)\]`)

func (c *checker) checkCommands() {
	scripts := scriptsOf(c.bundle)
	if len(scripts) == 0 {
		return
	}

	for _, s := range scripts {
		if found := numberedArgument().FindString(s.text); found != "" && s.file == c.bundle.Document {
			c.report(filledIn, s.file, s.line, "Claude Code replaces %s here when the skill is given arguments; move the command to a script", found)
		}
	}

	if len(c.conversations) == 0 {
		c.report(unchecked, c.bundle.Document, 0, "no conversation was found, so the commands were not checked")
		return
	}

	seen := commandLogOf(c.conversations)
	if c.base != nil {
		for _, old := range scriptsOf(c.base) {
			seen.addKnown(parseWithBlanks(old.text))
		}
	}

	for _, s := range scripts {
		for _, command := range parseWithBlanks(s.text) {
			c.commands++
			c.checkCommand(s, command, seen)
		}
	}
}

func (c *checker) checkCommand(s script, command shell.Command, seen *commandLog) {
	if c.runsBundledScript(command) || onlyNamesAnInput(command) {
		return
	}

	line := s.line + command.Line - 1
	shown := text.Inert(strings.ReplaceAll(command.Text, blank, "…"), 200)
	switch seen.verdictOn(command) {
	case neverSeen:
		if s.file == c.bundle.Document || !seen.wrote(command.Text) {
			c.report(UnseenCommand, s.file, line, "`%s` was not run in the conversation, nor given by the user; use the command as it ran, with a <placeholder> for what varies", shown)
		}
	case onlyFailed:
		c.report(FailedCommand, s.file, line, "`%s` only ever failed or was refused; give the command that worked, or name this one in inline code as one to avoid", shown)
	}
}

func parseWithBlanks(source string) []shell.Command {
	return shell.Commands(placeholder().ReplaceAllString(source, blank))
}

// onlyNamesAnInput reports whether a command is NAME=<value> or cd <folder>, which
// need no evidence.
func onlyNamesAnInput(command shell.Command) bool {
	last := command.Words[len(command.Words)-1]
	return (command.Assigns || command.Words[0] == "cd") && strings.Contains(last, blank)
}

var interpreter = lazy.Regexp(`^(?:(?:ba|z)?sh|python[\d.]*|py|node|deno|bun|tsx|npx|ruby|perl|php|pwsh|powershell|osascript|Rscript|uv|go|awk|jq|source|\.)$`)

func (c *checker) runsBundledScript(command shell.Command) bool {
	words := command.Words
	for len(words) > 1 {
		isInterpreter := interpreter().MatchString(path.Base(words[0]))
		afterInterpreter := len(words) < len(command.Words)
		isOption := afterInterpreter && isInterpreterOption(words[0])
		if !isInterpreter && !isOption {
			break
		}
		words = words[1:]
	}

	return slices.ContainsFunc(c.bundle.Files, func(file skill.File) bool {
		return !isMarkdown(file) && (words[0] == file.Path || strings.HasSuffix(words[0], "/"+file.Path))
	})
}

func isInterpreterOption(word string) bool {
	return word == "run" || (strings.HasPrefix(word, "-") && word != "-c" && word != "-e")
}
