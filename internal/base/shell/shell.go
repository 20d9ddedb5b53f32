// Package shell splits a script into its simple commands, so that they can be
// compared and counted. It runs nothing.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Command is a program with its arguments, or one assignment to a variable.
type Command struct {
	Words    []string // without quotes; an expansion stays as it was typed
	Text     string   // as typed, without redirections
	Line     int      // in the script, from 1
	Assigns  bool     // Words is one NAME=value
	Pipeline int      // the same for commands that pipes join
}

// Commands returns a script's commands in order, split at &&, ||, ; and pipes,
// with those inside $(…) too. Where the script is no valid Bash, each line is
// tried alone, and then taken as plain words.
func Commands(script string) []Command {
	if commands, ok := parse(script); ok {
		return commands
	}

	var all []Command
	for i, line := range strings.Split(script, "\n") {
		commands, ok := parse(line)
		if !ok {
			commands = []Command{{Words: strings.Fields(line), Text: strings.TrimSpace(line)}}
		}

		first := len(all)
		for _, command := range commands {
			command.Line = i + 1
			command.Pipeline += first
			all = append(all, command)
		}
	}

	return all
}

func parse(script string) ([]Command, bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, false
	}

	s := splitter{script: script}
	syntax.Walk(file, s.visit)
	return s.commands, true
}

type splitter struct {
	script   string
	commands []Command

	pipeline    int
	pipelineEnd uint // the offset up to which commands are in that pipeline
}

func (s *splitter) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.BinaryCmd:
		if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
			s.enterPipeline(node)
		}
	case *syntax.DeclClause: // export, local and the like
		s.enterPipeline(node)
		s.addAssignments(node.Args)
	case *syntax.CallExpr:
		s.enterPipeline(node)
		s.addAssignments(node.Assigns)
		s.addCall(node.Args)
	}
	return true
}

func (s *splitter) enterPipeline(node syntax.Node) {
	if node.Pos().Offset() >= s.pipelineEnd {
		s.pipeline = len(s.commands)
		s.pipelineEnd = node.End().Offset()
	}
}

func (s *splitter) addAssignments(assignments []*syntax.Assign) {
	for _, assignment := range assignments {
		if assignment.Name == nil || assignment.Value == nil {
			continue
		}
		s.commands = append(s.commands, Command{
			Words:    []string{assignment.Name.Value + "=" + s.unquoted(assignment.Value.Parts, false)},
			Text:     s.source(assignment),
			Line:     int(assignment.Pos().Line()),
			Assigns:  true,
			Pipeline: s.pipeline,
		})
	}
}

func (s *splitter) addCall(args []*syntax.Word) {
	if len(args) == 0 {
		return
	}

	command := Command{Line: int(args[0].Pos().Line()), Pipeline: s.pipeline}
	var typed []string
	for _, arg := range args {
		command.Words = append(command.Words, s.unquoted(arg.Parts, false))
		typed = append(typed, s.source(arg))
	}

	command.Text = strings.Join(typed, " ")
	s.commands = append(s.commands, command)
}

var (
	bareEscapes   = []string{"\\\n", "", `\ `, " ", `\(`, "(", `\)`, ")", `\;`, ";", `\'`, "'", `\"`, `"`}
	quotedEscapes = []string{"\\\n", "", `\"`, `"`}
)

func (s *splitter) unquoted(parts []syntax.WordPart, inQuotes bool) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(s.unquoted(part.Parts, true))
		case *syntax.Lit:
			word.WriteString(unescaped(part.Value, inQuotes))
		default:
			word.WriteString(s.source(part))
		}
	}

	return word.String()
}

func unescaped(literal string, inQuotes bool) string {
	switch {
	case !strings.Contains(literal, `\`):
		return literal
	case inQuotes:
		return strings.NewReplacer(quotedEscapes...).Replace(literal)
	}
	return strings.NewReplacer(bareEscapes...).Replace(literal)
}

func (s *splitter) source(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.script))
	return s.script[min(int(node.Pos().Offset()), end):end]
}
