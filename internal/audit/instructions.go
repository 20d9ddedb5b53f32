package audit

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/internal/home"
	"github.com/shelf-skills/shelf/internal/text"
	"github.com/shelf-skills/shelf/skill"
)

// An Instruction is a file that agents load at the start of every conversation.
type Instruction struct {
	Path   string   `json:"path"`
	Agents []string `json:"agents"`
	Tokens int      `json:"tokens"`

	text, resolved string
}

type instructionFinder struct {
	root, home string
	files      []Instruction
}

var (
	htmlComment  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?ms)^<!--.*?-->\n?`) })
	markdownCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s)```.*?```|`[^`\n]*`") })
)

func findInstructions(root, home string) []Instruction {
	f := &instructionFinder{root: root, home: home}
	f.claude()
	codex, _ := agent.Find("codex")
	if home != "" && !f.add("codex", codex.InHome(home, ".codex/AGENTS.override.md"), 0) {
		f.add("codex", codex.InHome(home, ".codex/AGENTS.md"), 0)
	}
	if !f.add("codex", filepath.Join(root, "AGENTS.override.md"), 0) {
		f.add("codex", filepath.Join(root, "AGENTS.md"), 0)
	}
	if home != "" {
		f.add("gemini", filepath.Join(home, ".gemini", "GEMINI.md"), 5)
	}
	f.add("gemini", filepath.Join(root, "GEMINI.md"), 5)
	if !f.add("opencode", filepath.Join(root, "AGENTS.md"), 0) {
		f.add("opencode", filepath.Join(root, "CLAUDE.md"), 0)
	}
	return f.files
}

func (f *instructionFinder) claude() {
	const id, hops = "claude-code", 4
	found := f.add(id, filepath.Join(f.root, ".claude", "CLAUDE.md"), hops)
	for dir, last := f.root, ""; dir != last; dir, last = filepath.Dir(dir), dir {
		found = f.add(id, filepath.Join(dir, "CLAUDE.md"), hops) || found
		f.add(id, filepath.Join(dir, "CLAUDE.local.md"), hops)
	}
	if !found {
		f.add(id, filepath.Join(f.root, "AGENTS.md"), hops)
	}
	f.rules(filepath.Join(f.root, ".claude", "rules"))
	if f.home == "" {
		return
	}
	f.add(id, claudeHome(f.home, "CLAUDE.md"), hops)
	f.rules(claudeHome(f.home, "rules"))
	slug := strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '-'
	}, f.root)
	if f.add(id, claudeHome(f.home, "projects/"+slug+"/memory/MEMORY.md"), 0) {
		memory := &f.files[len(f.files)-1]
		lines := strings.SplitAfterN(memory.text, "\n", 201)
		memory.text = firstBytes(strings.Join(lines[:min(len(lines), 200)], ""), 25_000)
	}
}

// rules adds those that do not wait for a matching path.
func (f *instructionFinder) rules(dir string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error { // most projects have none
		if err == nil && strings.HasSuffix(path, ".md") {
			if head, err := skill.ReadHead(path); err == nil && head.Fields.Get("paths").Line == 0 {
				f.add("claude-code", path, 4)
			}
		}
		return err
	})
}

// add records that an agent reads path, with its imports, and reports whether it is there.
func (f *instructionFinder) add(id, path string, hops int) bool {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	i := slices.IndexFunc(f.files, func(file Instruction) bool { return file.resolved == resolved })
	if i < 0 {
		data, err := fsx.ReadFile(resolved, 4<<20)
		if err != nil {
			return false
		}
		content := text.LF(text.Decode(data))
		if id == "claude-code" && strings.Contains(content, "<!--") {
			content = htmlComment().ReplaceAllString(content, "")
		} else if id == "codex" {
			content = firstBytes(content, 32<<10)
		}
		i, f.files = len(f.files), append(f.files, Instruction{Path: f.spell(path), text: content, resolved: resolved})
	}
	if slices.Contains(f.files[i].Agents, id) {
		return true
	}
	f.files[i].Agents = append(f.files[i].Agents, id)
	if hops > 0 && strings.Contains(f.files[i].text, "@") {
		f.imports(id, f.files[i], hops-1)
	}
	return true
}

func (f *instructionFinder) imports(id string, from Instruction, hops int) {
	for word := range strings.FieldsSeq(markdownCode().ReplaceAllString(from.text, " ")) {
		if path, ok := strings.CutPrefix(word, "@"); ok {
			if path = (home.Dirs{User: f.home}).Expand(strings.TrimRight(path, ".,;:)")); !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(from.resolved), path)
			}
			f.add(id, path, hops)
		}
	}
}

func (f *instructionFinder) spell(path string) string {
	if rel, err := filepath.Rel(f.root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	if rel, err := filepath.Rel(f.home, path); err == nil && filepath.IsLocal(rel) {
		return "~/" + filepath.ToSlash(rel)
	}
	return path
}

func firstBytes(s string, n int) string { return strings.ToValidUTF8(s[:min(len(s), n)], "") }
