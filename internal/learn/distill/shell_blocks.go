package distill

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// A script is shell text in one of a skill's files.
type script struct {
	file string
	line int // of its first line
	text string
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
	document := parser.New().Parse(source)
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // no visit fails
		block, ok := node.(*ast.CodeBlock)
		if !ok || !entering || block.CodeBlockKind != ast.CodeBlockKindFenced || len(block.Value.Segments()) == 0 {
			return ast.WalkContinue, nil
		}

		start := block.Value.Segments()[0].Start
		line += strings.Count(content[counted:start], "\n")
		counted = start

		code := string(block.Value.Bytes(source))
		language, _ := block.Language(source)
		if slices.Contains(shellLanguages, strings.ToLower(language)) || (language == "" && strings.HasPrefix(code, "$ ")) {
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
