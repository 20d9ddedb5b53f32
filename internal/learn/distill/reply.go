package distill

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/markdown"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// ParseReply takes the files out of a Markdown reply. A file is a fenced block
// whose path is on the line before it, or after its opening fence. A reply may
// also be just a SKILL.md.
func ParseReply(data []byte) (Answer, error) {
	if len(data) > MaxReply {
		return Answer{}, fault.New(fault.Limit, "the answer is larger than the limit of %s", fsx.Size(MaxReply)).
			WithHint("give the skill's folder instead")
	}

	reply := text.Decode(data)
	trimmed := strings.TrimSpace(reply)
	if strings.HasPrefix(trimmed, "{") && json.Valid([]byte(trimmed)) {
		return Answer{}, invalidAnswer("the answer is JSON, not a skill's files")
	}
	if opensAsSkill(trimmed) {
		return Answer{files: []skill.File{{Path: skill.FileName, Data: []byte(strings.TrimLeft(reply, " \t\r\n"))}}}, nil
	}

	files, err := filesIn(slices.Collect(strings.Lines(reply)), true)
	if err != nil {
		return Answer{}, err
	}
	if len(files) == 0 {
		return Answer{}, invalidAnswer("the answer holds no file")
	}
	return Answer{files: withoutFolder(files)}, nil
}

var frontmatterStart = lazy.Regexp(`^---[ \t]*\r?\n(?:[ \t]*\r?\n)*[\w-]+:`)

func opensAsSkill(s string) bool {
	return frontmatterStart().MatchString(s) && strings.Contains(s, "description:")
}

// filesIn returns the files in a reply; a later version replaces an earlier one. With
// unwrap it also looks inside a fence that wraps the whole reply.
func filesIn(lines []string, unwrap bool) ([]skill.File, error) {
	var files []skill.File
	for i := 0; i < len(lines); i++ {
		opening, ok := fenceAt(lines[i])
		if !ok {
			continue
		}

		name := labelOf(lines, i, opening)
		end := closingLine(lines, i, opening)
		if end < 0 {
			return nil, invalidAnswer("the answer is cut short: the block that opens on line %d is never closed", i+1)
		}

		inside := lines[i+1 : end]
		content := opening.dedent(inside)
		if name == "" && opensAsSkill(content) {
			name = skill.FileName
		}

		switch {
		case name != "":
			files = overlay(files, []skill.File{{Path: name, Exec: strings.HasPrefix(content, "#!"), Data: []byte(content)}})
		case unwrap && len(files) == 0:
			files, _ = filesIn(inside, false) // if it holds none, it is a block of the reply's prose
		}

		i = end
	}

	return files, nil
}

type fence struct{ indent, marks, info string }

func fenceAt(line string) (fence, bool) {
	const maxIndent = 8

	indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
	marks, info := markdown.ParseFence(line)
	onlySpacesBefore := strings.HasPrefix(line[len(indent):], marks)
	if marks == "" || !onlySpacesBefore || len(indent) > maxIndent || strings.ContainsAny(info, "`\r") {
		return fence{}, false
	}
	return fence{indent, marks, info}, true
}

func (f fence) dedent(lines []string) string {
	var content strings.Builder
	for _, line := range lines {
		content.WriteString(strings.TrimPrefix(line, f.indent))
	}
	return content.String()
}

// closingLine finds a block's end, or -1. Models nest fences of one length,
// which Markdown does not allow, so in a block of three marks those are counted.
func closingLine(lines []string, start int, opening fence) int {
	nested := false
	for i := start + 1; i < len(lines); i++ {
		f, ok := fenceAt(lines[i])
		if !ok || !strings.HasPrefix(f.marks, opening.marks) {
			continue
		}

		mayNest := len(opening.marks) == len("```")
		switch {
		case f.info != "":
			nested = mayNest
		case nested:
			nested = false
		case mayNest && opensBareBlock(lines, i):
			nested = true
		default:
			return i
		}
	}

	return -1
}

// opensBareBlock reports whether a fence with no language is followed by
// content and another such fence, rather than by the next file.
func opensBareBlock(lines []string, at int) bool {
	if at+1 == len(lines) || strings.TrimSpace(lines[at+1]) == "" {
		return false
	}

	for i := at + 1; i < len(lines); i++ {
		if f, ok := fenceAt(lines[i]); ok {
			return f.info == "" && labelOf(lines, i, f) == ""
		}
	}
	return false
}

const pathPattern = `((?:[\pL\pN_.-]+/)*[\pL\pN_.-]*[\pL\pN_-]\.[A-Za-z][A-Za-z0-9]{0,10}|(?:[\pL\pN_.-]+/)+[\pL\pN_-]+)`

var (
	// The path alone, perhaps as a heading, in bold or in code, or after a word such as "File:".
	labelLine = lazy.Regexp("^[\\s#*=>`<!-]*(?:\\d+[.)]\\s*)?(?:\\pL+\\s*\\d*\\s*[:：]\\s*)?[\\s*`]*(/?)" + pathPattern + "[\\s*`:：=>-]*(?:[(（].*[)）])?[\\s*:]*$")
	// A sentence that ends by naming the file.
	labelSentence = lazy.Regexp("(/?)`" + pathPattern + "`[*]*[:：]\\s*$")
	labelInfo     = lazy.Regexp(`(?:^|[\s:="'])(/?)` + pathPattern + `["']?$`)
)

// labelOf returns the path that a block is given, or "".
func labelOf(lines []string, at int, opening fence) string {
	before := at - 1
	for before > 0 && strings.TrimSpace(lines[before]) == "" {
		before--
	}

	match := labelInfo().FindStringSubmatch(opening.info)
	if match == nil && before >= 0 {
		match = labelLine().FindStringSubmatch(lines[before])
	}
	if match == nil && before >= 0 {
		match = labelSentence().FindStringSubmatch(lines[before])
	}
	if match == nil {
		return ""
	}
	return match[1] + strings.TrimPrefix(match[2], "./") // an unsafe path is refused with the skill
}

// withoutFolder drops the skill's own folder from paths such as weekly-report/SKILL.md.
func withoutFolder(files []skill.File) []skill.File {
	folder := ""
	for _, file := range files {
		if file.Path == skill.FileName {
			return files
		}
		if path.Base(file.Path) == skill.FileName {
			folder = path.Dir(file.Path) + "/"
		}
	}

	for i := range files {
		files[i].Path = strings.TrimPrefix(files[i].Path, folder)
	}
	return files
}
