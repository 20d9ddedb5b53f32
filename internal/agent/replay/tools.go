package replay

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Field gives the first of keys that an object has, since agents spell them differently.
func Field(object gjson.Result, keys ...string) gjson.Result {
	for _, key := range keys {
		if value := object.Get(key); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

// Edit replays a call of a tool that changes files.
func (r *Replay) Edit(c *Call) {
	if !strings.HasPrefix(c.Input, "{") && strings.Contains(c.Input, "*** ") {
		r.patch(c.Input)
		return
	}

	input := gjson.Parse(c.Input)
	if strings.HasPrefix(c.Tool, "canmore.") {
		r.editCanvas(input)
		return
	}

	if c.Path == "" {
		return
	}

	name := r.resolve(c.Path)
	if c.Tool == "artifacts" {
		name = r.artifactName(c.Path, input)
	}

	result := gjson.Parse(c.Shown)
	original := Field(result, "originalFile", "originalFileContents", "originalContent", "filediff.before")
	if original.Str != "" {
		r.setText(name, original.Str)
	}

	overwrote := result.Get("type").Str == "update" || result.Get("exists").Bool() ||
		(hasAnyPrefix(c.Output, "Successfully overwrote", "The file ") && !strings.Contains(c.Output, "created"))
	if overwrote {
		r.file(name)
	}

	r.applyInput(name, c, input)
	if result.Get("userModified").Bool() {
		r.markUnknown(name)
	}
}

func (r *Replay) applyInput(name string, c *Call, input gjson.Result) {
	content := Field(input, "content", "contents", "file_text")
	switch {
	case strings.HasPrefix(strings.ToLower(c.Tool), "delete"):
		r.remove(name)
	case !input.IsObject(): // pasted text shows only a part
		r.replace(name, "", c.Input, false)
	case content.Type == gjson.String && input.Get("command").Str != "update":
		r.write(name, content.Str)
	case input.Get("edits").IsArray():
		for _, edit := range input.Get("edits").Array() {
			r.applyReplacement(name, edit)
		}
	case input.Get("insert_line").Exists():
		r.insert(name, int(input.Get("insert_line").Int()), Field(input, "insert_text", "new_str").Str)
	default:
		r.applyReplacement(name, input)
	}
}

func (r *Replay) applyReplacement(name string, edit gjson.Result) {
	old := Field(edit, "old_string", "oldString", "old_str")
	replacement := Field(edit, "new_string", "newString", "new_str", "new_source", "code_edit").Str
	if old.Exists() && old.Str == "" {
		r.write(name, replacement)
		return
	}

	all := Field(edit, "replace_all", "replaceAll", "allow_multiple").Bool() || edit.Get("expected_replacements").Int() > 1
	r.replace(name, old.Str, replacement, all)
}

func (r *Replay) insert(name string, after int, passage string) {
	known := r.file(name).whole
	r.change(name, passage, func(text string) (string, bool) {
		lines := strings.SplitAfter(text, "\n")
		if !known || after < 0 || after >= len(lines) {
			return "", false
		}
		return strings.Join(lines[:after], "") + strings.TrimSuffix(passage, "\n") + "\n" + strings.Join(lines[after:], ""), true
	})
}

// View takes a file's text from a call that read all of it.
func (r *Replay) View(c *Call) {
	name := r.resolve(c.Path)
	f := r.file(name)

	text, ok := textShown(c)

	// Numbered lines do not always show how a file ends.
	same := f.whole && strings.TrimRight(f.text, "\n") == strings.TrimRight(text, "\n")
	if ok && !same {
		r.setText(name, text)
	}
}

func textShown(c *Call) (text string, whole bool) {
	const defaultLines, defaultWidth = 2000, 2000

	switch {
	case c.Shown == "":
		return "", false
	case c.Tool == "read_file":
		return c.Shown, !strings.Contains(c.Shown, "has been truncated") && !hasAnyPrefix(c.Shown, "[File content truncated", "Binary content", "Cannot display")
	}

	var lines []string
	for line := range strings.SplitSeq(c.Shown, "\n") {
		rest, ok := strings.CutPrefix(strings.TrimLeft(line, " 0"), strconv.Itoa(len(lines)+1))
		if !ok {
			continue
		}

		for _, separator := range []string{"→", "\t", ": ", "| "} {
			if content, ok := strings.CutPrefix(rest, separator); ok && len(content) < defaultWidth {
				lines = append(lines, content)
				break
			}
		}
	}

	text = strings.Join(lines, "\n")

	if c.Tool == "read" { // OpenCode
		complete := strings.Contains(c.Shown, "(End of file - total "+strconv.Itoa(len(lines))+" lines)")
		return strings.TrimSuffix(text, "\n") + "\n", complete
	}

	allNumbered := len(lines) == strings.Count(strings.TrimRight(c.Shown, "\n"), "\n")+1
	return text, allNumbered && len(lines) < defaultLines && !c.Partial
}

// artifactName gives a Claude.ai artifact a file name. Only its first call has its type.
func (r *Replay) artifactName(id string, input gjson.Result) string {
	id = documentName(id, "")
	known := r.matching(func(name string) bool { return name == id || strings.HasPrefix(name, id+".") })
	if len(known) > 0 {
		return known[0]
	}
	return documentName(id, Field(input, "language", "type").Str)
}

// documentName makes a file name of a document's title and its type or language.
func documentName(title, kind string) string {
	extensions := map[string]string{
		"document": ".md", "markdown": ".md", "html": ".html", "svg+xml": ".svg", "python": ".py", "javascript": ".js",
		"typescript": ".ts", "react": ".jsx", "mermaid": ".mmd", "bash": ".sh", "shell": ".sh", "sql": ".sql",
		"json": ".json", "yaml": ".yaml", "csv": ".csv", "css": ".css", "plain": ".txt",
	}

	extension := extensions[kind[strings.LastIndexAny(kind, "/.")+1:]]
	name := strings.Trim(strings.NewReplacer("/", "-", `\`, "-").Replace(title), ". ")
	return strings.TrimSuffix(cmp.Or(name, "document"), extension) + extension
}

// editCanvas creates a ChatGPT canvas document, or changes the open one.
func (r *Replay) editCanvas(input gjson.Result) {
	if content := input.Get("content"); content.Exists() {
		r.canvas = documentName(input.Get("name").Str, input.Get("type").Str)
		r.write(r.canvas, content.Str)
		return
	}

	name := cmp.Or(r.canvas, "document")
	for _, update := range input.Get("updates").Array() {
		pattern, replacement := update.Get("pattern").Str, update.Get("replacement").Str
		if pattern == ".*" {
			r.write(name, replacement)
			continue
		}

		r.change(name, replacement, func(text string) (string, bool) {
			const costOfRegexp = 8

			if !r.spendWork(len(text) * len(pattern) * costOfRegexp) {
				return "", false
			}
			return substitute(text, pattern, replacement, update.Get("multiple").Bool())
		})
	}
}

// substitute applies a Python regular expression, where Go's syntax has it too.
func substitute(text, pattern, replacement string, all bool) (string, bool) {
	expression, err := regexp.Compile("(?s)" + pattern)
	if err != nil {
		return "", false
	}

	pairs := []string{"$", "$$", `\\`, `\`, `\n`, "\n", `\t`, "\t"}
	for _, digit := range strings.Split("123456789", "") {
		pairs = append(pairs, `\`+digit, "${"+digit+"}", `\g<`+digit+">", "${"+digit+"}")
	}

	template := strings.NewReplacer(pairs...).Replace(replacement)

	limit := 1
	if all {
		limit = -1
	}

	matches := expression.FindAllStringSubmatchIndex(text, limit)

	var out []byte
	end := 0
	for _, match := range matches {
		if len(out)+strings.Count(template, "${")*(match[1]-match[0]) > 2*MaxFile {
			return "", false
		}

		out = expression.ExpandString(append(out, text[end:match[0]]...), template, text, match)
		end = match[1]
	}
	return string(out) + text[end:], len(matches) > 0
}
