package transcript

import (
	"github.com/shelf-skills/shelf/internal/agent/replay"

	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// actionOf tells what a tool does from the names that agents commonly give it.
func actionOf(tool string) Action {
	switch strings.ToLower(strings.ReplaceAll(tool, "_", "")) {
	case "bash", "shell", "powershell", "terminal", "execcommand", "shellcommand", "runshellcommand",
		"runcommand", "runterminalcmd", "runterminalcommand", "executebash", "executecommand", "bashtool":
		return Run
	case "read", "readfile", "readmanyfiles", "readfolder", "view", "open", "grep", "glob", "ls", "list", "listdir",
		"listdirectory", "search", "searchtext", "searchdir", "searchfile", "searchfilecontent", "findfile", "findfiles",
		"grepsearch", "globfilesearch", "codebasesearch":
		return View
	case "edit", "multiedit", "notebookedit", "editfile", "write", "writefile", "create", "createfile", "insert",
		"artifacts", "delete", "deletefile", "update", "replace", "strreplace", "searchreplace", "applypatch", "patch", "strreplaceeditor", "strreplacebasededittool":
		return Edit
	}
	return Other
}

// callOf describes a call from its tool's name and its arguments.
func callOf(tool string, input gjson.Result) Call {
	c := Call{Tool: tool, Action: actionOf(tool)}
	if strings.Contains(tool, "shelf") && strings.HasSuffix(tool, "_load") { // each agent prefixes it differently
		c.Skill = clip(input.Get("name").Str, maxSkillName)
	}

	switch {
	case asksPerson(tool) && input.Get("questions").IsArray():
		c.input = input.Raw
		return c
	case presentsPlan(tool):
		c.input = input.Get("plan").Str
		return c
	case c.Action == Other:
		c.Purpose = shortInput(input)
		return c
	}

	input.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "command", "cmd":
			if c.Action == Run {
				c.Command = value.Str
			} else if value.Str == "view" {
				c.Action = View
			}
		case "description":
			c.Purpose = value.Str
		case "file_path", "filePath", "absolute_path", "notebook_path", "target_file", "filename", "path":
			c.Path = value.Str
		case "id":
			c.Path = cmp.Or(c.Path, value.Str)
		case "workdir", "working_directory", "dir_path", "directory":
			c.dir = value.Str
		case "offset", "limit", "start_line", "end_line":
			c.partial = true
		}
		return true
	})

	if c.Action == Edit {
		c.input = input.Raw
	}
	if c.Action == View && replay.Field(input, "pattern", "query").Exists() {
		c.Purpose = shortInput(input)
	}
	return c
}

func presentsPlan(tool string) bool {
	return tool == "ExitPlanMode" || tool == "exit_plan_mode" || tool == "CreatePlan"
}

// shortInput puts the start of a call's arguments on one line. A value is left
// whole or ends at a space, so that no half of a secret escapes the scrubber.
func shortInput(input gjson.Result) string {
	if !input.IsObject() {
		return shortValue(input.String())
	}

	var parts []string
	size := 0
	input.ForEach(func(key, value gjson.Result) bool {
		part := shortValue(key.Str) + ": " + shortValue(value.String())
		size += len(part) + 2
		if size > maxName-len(", …") {
			parts = append(parts, "…")
			return false
		}

		parts = append(parts, part)
		return true
	})

	return strings.Join(parts, ", ")
}

func shortValue(s string) string {
	if len(s) > maxPurpose {
		s = start(s, maxPurpose)
		s = strings.TrimRightFunc(s, func(r rune) bool { return r > ' ' && r < utf8.RuneSelf && r != ',' }) + "…"
	}
	return strings.Join(strings.Fields(s), " ")
}

// textOf joins content that is a string, or a list of strings and parts with text.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}

	var parts []string
	content.ForEach(func(_, part gjson.Result) bool {
		if part.IsObject() {
			part = part.Get("text")
		}
		if part.Str != "" {
			parts = append(parts, part.Str)
		}
		return true
	})
	return strings.Join(parts, "\n")
}

// leadingExitCode splits output that starts "Exit code N" into N and the rest.
func leadingExitCode(output string) (code int, rest string, ok bool) {
	first, rest, _ := strings.Cut(output, "\n")
	number, ok := strings.CutPrefix(strings.TrimPrefix(first, "Error: "), "Exit code")
	if !ok {
		return 0, output, false
	}

	code, err := strconv.Atoi(strings.Trim(number, ": \r"))
	if err != nil {
		return 0, output, false
	}
	return code, rest, true
}

// between returns what the first <tag> in s encloses.
func between(s, tag string) string {
	_, rest, _ := strings.Cut(s, "<"+tag+">")
	inside, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(inside)
}

// withoutTags removes each span that one of tags encloses. An unclosed tag is
// taken for a person's mention of it, unless it opens the text.
func withoutTags(s string, tags ...string) string {
	if !strings.Contains(s, "<") {
		return s
	}

	for _, tag := range tags {
		opening, closing := "<"+tag+">", "</"+tag+">"
		var out strings.Builder
		for {
			before, rest, found := strings.Cut(s, opening)
			if !found {
				break
			}

			_, after, closed := strings.Cut(rest, closing)
			followsText := out.Len() > 0 || strings.TrimSpace(before) != ""
			if !closed && followsText {
				break
			}

			out.WriteString(before)
			s = after
		}

		if out.Len() > 0 {
			s = out.String() + s
		}
	}

	return s
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}
