package transcript

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// asksPerson reports whether a tool is an agent's own way to ask the person.
// An MCP tool never is: its server, not the person, words the result.
func asksPerson(tool string) bool {
	switch tool {
	case "AskUserQuestion", "AskQuestion", "request_user_input", "ask_user", "question":
		return true
	}
	return false
}

func questionText(question gjson.Result) string {
	return cmp.Or(question.Get("question").Str, question.Get("prompt").Str)
}

// numbered puts a number before one of several questions or answers.
func numbered(s string, i, total int) string {
	if total == 1 {
		return s
	}
	return strconv.Itoa(i+1) + ". " + s
}

// questionsOf writes out the questions of a call, each with its options.
func questionsOf(input string) string {
	var lines []string
	questions := gjson.Get(input, "questions").Array()
	for i, question := range questions {
		lines = append(lines, numbered(questionText(question), i, len(questions)))
		for _, option := range question.Get("options").Array() {
			line := "- " + cmp.Or(option.Get("label").Str, option.Str)
			if description := option.Get("description").Str; description != "" {
				line += ": " + description
			}
			lines = append(lines, line)
		}
	}

	return strings.Join(lines, "\n")
}

// answersOf gives the person's answers, numbered as the questions are.
func answersOf(input, output string) string {
	const maxQuestions = 32

	var lines []string
	questions := gjson.Get(input, "questions").Array()
	for i, question := range questions[:min(len(questions), maxQuestions)] {
		var answer string
		if strings.HasPrefix(output, "{") {
			answer = keyedAnswer(output, cmp.Or(question.Get("id").Str, strconv.Itoa(i)))
		} else {
			answer = quotedAnswer(output, questions[i:min(len(questions), maxQuestions)])
		}

		if answer != "" {
			lines = append(lines, numbered(answer, i, len(questions)))
		}
	}

	return strings.Join(lines, "\n")
}

// keyedAnswer reads Codex's and Gemini CLI's JSON.
func keyedAnswer(output, key string) string {
	answer := gjson.Get(output, "answers").Map()[key]
	if answer.IsObject() {
		answer = answer.Get("answers")
	}
	return strings.ReplaceAll(textOf(answer), "user_note: ", "")
}

// quotedAnswer finds the answer to the first of questions in a sentence that
// lists "question"="answer". Quotes within either are not escaped.
func quotedAnswer(output string, questions []gjson.Result) string {
	_, answer, _ := strings.Cut(output, `"`+questionText(questions[0])+`"="`)
	for _, later := range questions[1:] {
		answer, _, _ = strings.Cut(answer, `, "`+questionText(later)+`"=`)
	}

	answer, notes, _ := strings.Cut(answer, " user notes: ")
	notes, _, _ = strings.Cut(notes, ". You can now continue")
	answer, _, _ = strings.Cut(answer, " selected preview:")
	if end := strings.LastIndexByte(answer, '"'); end >= 0 {
		answer = answer[:end]
	}
	return strings.TrimSpace(answer + "\n" + notes)
}
