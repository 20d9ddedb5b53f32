package lint

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// A repair is the mechanical changes that one SKILL.md needs.
type repair struct {
	document []byte // nil if the text stays
	rename   bool
	fixes    []Finding
}

func planRepair(bundle *skill.Bundle) repair {
	var r repair
	at := slices.IndexFunc(bundle.Files, func(f skill.File) bool { return f.Path == bundle.Document })
	original := bundle.Files[at].Data
	lines := strings.SplitAfter(text.Decode(original), "\n")
	var edits []Finding
	for _, problem := range bundle.Problems {
		fix := Finding{Level: Warning, Code: problem.Code, File: problem.File, Line: problem.Line}
		switch problem.Code {
		case "file-name":
			fix.Message = "rename to " + skill.FileName
			r.rename, r.fixes = true, append(r.fixes, fix)
			continue
		case "bom":
			fix.Message = "save as UTF-8 with no byte order mark"
		case "leading-blank-lines":
			fix.Message = "remove the blank lines before the frontmatter"
			clear(lines[:slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })])
		case "yaml-unquoted", "yaml-comment":
			field, found := repairedAt(bundle.Fields, problem.Line)
			if !found || field.EndLine > len(lines) || !quote(field, lines[field.Line-1:field.EndLine]) {
				continue
			}
			fix.Message = "quote the value of " + field.Key
		default:
			continue
		}

		edits = append(edits, fix)
	}

	fixed := strings.Join(lines, "")
	changed := len(edits) > 0 && fixed != string(original)
	if changed && keepsMeaning(original, fixed, bundle.Skill) {
		r.document, r.fixes = []byte(fixed), append(r.fixes, edits...)
	}
	return r
}

func repairedAt(fields skill.Fields, line int) (skill.Field, bool) {
	for _, field := range fields {
		if field.Repaired && field.Line == line {
			return field, true
		}
		if inner, found := repairedAt(field.Items, line); found {
			return inner, true
		}
	}
	return skill.Field{}, false
}

// quote rewrites a field's lines as one, unless what its author meant is in doubt.
func quote(field skill.Field, lines []string) bool {
	key, inline, _ := strings.Cut(lines[0], ":")
	inline = strings.TrimSpace(inline)
	prose := slices.Contains([]string{"description", "when_to_use", "argument-hint", "compatibility"}, field.Key)
	switch {
	case strings.Trim(inline, "|>+-") == "" || inline[0] == '#': // a block, a list or only a comment
		return false
	case !prose && (len(lines) > 1 || inline[0] == '[' || inline[0] == '{'):
		return false
	case strings.ContainsAny(inline[:1], `"'`) && (strings.Contains(field.Text, `\`) || len(lines) > 1):
		return false
	case slices.ContainsFunc(lines[1:], func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line)+"#", "#") }):
		return false // a comment or a paragraph break would be lost
	}

	last := lines[len(lines)-1]
	clear(lines)
	lines[0] = key + ": " + strconv.Quote(field.Text) + last[len(strings.TrimRight(last, "\r\n")):]
	return true
}

// keepsMeaning reports whether the original could be decoded in full, and the fixed
// text has the same fields and body.
func keepsMeaning(original []byte, fixed string, before *skill.Skill) bool {
	decoded := text.Decode(original)
	if strings.ContainsAny(decoded, "\x00\uFFFD") && !strings.Contains(string(original), "\uFFFD") {
		return false
	}

	after, err := skill.Parse([]byte(fixed), before.Folder)
	return err == nil && after.Body == before.Body && sameFields(after.Fields, before.Fields)
}

func sameFields(a, b skill.Fields) bool {
	return slices.EqualFunc(a, b, func(a, b skill.Field) bool {
		return a.Key == b.Key && a.Text == b.Text && sameFields(a.Items, b.Items)
	})
}

// apply fixes the SKILL.md at path. If that is a link, it stays one.
func (r repair) apply(path string) error {
	if r.document != nil {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
		if err := fsx.WriteFile(target, r.document, 0o644); err != nil {
			return err
		}
	}

	if r.rename {
		return os.Rename(path, filepath.Join(filepath.Dir(path), skill.FileName))
	}
	return nil
}
