package memory

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

func (e Edit) apply(m Memory) ([]byte, error) {
	data := m.Data
	if len(e.File) > 0 {
		if hasFrontmatter(e.File) || !hasFrontmatter(data) {
			data = e.File
		} else {
			e.Body = text.Decode(e.File)
		}
	}

	var err error
	if e.Body != "" {
		// A description that only repeats the body would keep the old fact in the index.
		if e.Description == "" && hasFrontmatter(data) && m.Description == summary(m.Body) {
			e.Description = summary(e.Body)
		}
		data, err = splice(data, func(doc *skill.Skill, lines []string) (int, int, string) {
			start := min(doc.BodyLine-1, len(lines))
			if doc.Body == "" {
				start = len(lines)
			}

			for start < len(lines) && strings.TrimSpace(lines[start]) == "" {
				start++
			}
			return start, len(lines), asLines(e.Body)
		})
	}

	if e.Append != "" && err == nil {
		data, err = splice(data, func(_ *skill.Skill, lines []string) (int, int, string) {
			return len(lines), len(lines), strings.TrimRight(text.LF(e.Append), "\n") + "\n"
		})
	}

	if e.Description != "" && err == nil {
		data, err = setField(data, m.stem(), "description", text.Line(e.Description))
	}

	if e.Type != "" && err == nil {
		err = e.Type.check()
		if err == nil {
			data, err = setField(data, m.stem(), "type", string(e.Type))
		}
	}
	return data, cmp.Or(err, checkSize(data))
}

func hasFrontmatter(data []byte) bool {
	doc, err := skill.Parse(data, "")
	return err != nil || len(doc.Fields) > 0
}

func setField(data []byte, name, key, value string) ([]byte, error) {
	return splice(data, func(doc *skill.Skill, _ []string) (int, int, string) {
		if old := fieldNamed(doc.Fields, key); old.Line > 0 {
			return old.Line - 1, old.EndLine, field(key, value)
		}
		if len(doc.Fields) == 0 {
			return 0, 0, "---\n" + field("name", name) + field(key, value) + "---\n\n"
		}

		end := doc.Fields[len(doc.Fields)-1].EndLine
		return end, end, field(key, value)
	})
}

// splice replaces the lines that choose picks, keeping the file's line endings
// and byte order mark. UTF-16 comes out as UTF-8.
func splice(data []byte, choose func(doc *skill.Skill, lines []string) (start, end int, with string)) ([]byte, error) {
	doc, err := skill.Parse(data, "")
	if err != nil {
		return nil, err
	}

	document := text.Decode(data)
	if !strings.Contains(document, "\n") {
		document = strings.ReplaceAll(document, "\r", "\n")
	}

	lines := slices.Collect(strings.Lines(document))
	start, end, with := choose(doc, lines)
	end = min(end, len(lines))
	before := strings.Join(lines[:min(start, end)], "")
	if before != "" && !strings.HasSuffix(before, "\n") {
		with = "\n" + with
	}
	if strings.Contains(document, "\r\n") {
		with = strings.ReplaceAll(with, "\n", "\r\n")
	}
	if bytes.HasPrefix(data, []byte(byteOrderMark)) {
		before = byteOrderMark + before
	}
	return []byte(before + with + strings.Join(lines[end:], "")), nil
}
