package distill

import (
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	markdown "github.com/yuin/goldmark/text"

	"github.com/shelf-skills/shelf/internal/base/shell"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// blank stands for a <placeholder> while a command is parsed, where the brackets would be redirections.
const blank = "\uE000"

var placeholder = lazyPattern(`<[^\s<>|&;(](?:[^<>\n&;]*[^\s<>&;])?>|\{\{[^{}\n]+\}\}|\[(?:REDACTED:[\w-]+|EMAIL)\]`)

// A script is shell text in one of a skill's files.
type script struct {
	file string
	line int // of its first line
	text string
}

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

// onlyNamesAnInput reports NAME=<value>, and cd <folder>, which claim nothing.
func onlyNamesAnInput(command shell.Command) bool {
	last := command.Words[len(command.Words)-1]
	return (command.Assigns || command.Words[0] == "cd") && strings.Contains(last, blank)
}

var interpreter = lazyPattern(`^(?:(?:ba|z)?sh|python[\d.]*|py|node|deno|bun|tsx|npx|ruby|perl|php|pwsh|powershell|osascript|Rscript|uv|go|awk|jq|source|\.)$`)

func (c *checker) runsBundledScript(command shell.Command) bool {
	words := command.Words
	for len(words) > 1 && (interpreter().MatchString(path.Base(words[0])) || (len(words) < len(command.Words) && isInterpreterOption(words[0]))) {
		words = words[1:]
	}

	return slices.ContainsFunc(c.bundle.Files, func(file skill.File) bool {
		return !isMarkdown(file) && (words[0] == file.Path || strings.HasSuffix(words[0], "/"+file.Path))
	})
}

func isInterpreterOption(word string) bool {
	return word == "run" || (strings.HasPrefix(word, "-") && word != "-c" && word != "-e")
}

// scriptsOf returns the shell blocks of a skill's Markdown, and what it runs on load.
func scriptsOf(bundle *skill.Bundle) []script {
	var scripts []script
	for _, command := range bundle.LoadCommands() {
		scripts = append(scripts, script{bundle.Document, command.Line, command.Text})
	}

	for _, file := range bundle.Files {
		switch {
		case file.Path == bundle.Document:
			scripts = append(scripts, shellBlocks(file.Path, bundle.Body, bundle.BodyLine)...)
		case isMarkdown(file) && !strings.HasPrefix(file.Path, "evals/"):
			scripts = append(scripts, shellBlocks(file.Path, text.LF(text.Decode(file.Data)), 1)...)
		}
	}
	return scripts
}

var shellLanguages = strings.Fields("sh bash shell zsh fish console shell-session shellsession terminal powershell pwsh ps1 cmd bat")

func shellBlocks(file, content string, firstLine int) []script {
	source := []byte(content)

	var scripts []script
	line, counted := firstLine, 0
	document := goldmark.DefaultParser().Parse(markdown.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // no visit fails
		block, ok := node.(*ast.FencedCodeBlock)
		if !ok || !entering || block.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}

		start := block.Lines().At(0).Start
		line += strings.Count(content[counted:start], "\n")
		counted = start

		code := string(block.Lines().Value(source))
		language := strings.ToLower(string(block.Language(source)))
		if slices.Contains(shellLanguages, language) || (language == "" && strings.HasPrefix(code, "$ ")) {
			scripts = append(scripts, script{file, line, withoutPrompts(code)})
		}
		return ast.WalkContinue, nil
	})

	return scripts
}

// withoutPrompts empties the lines of output in a block whose commands follow "$ ".
func withoutPrompts(code string) string {
	if !strings.Contains("\n"+code, "\n$ ") {
		return code
	}

	lines := strings.Split(code, "\n")
	continued := false
	for i, line := range lines {
		command, prompted := strings.CutPrefix(line, "$ ")
		if !prompted && !continued {
			command = ""
		}
		lines[i], continued = command, strings.HasSuffix(command, `\`)
	}
	return strings.Join(lines, "\n")
}
