package audit

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// The agents' own limits.
const (
	maxInstructionBytes = 4 << 20
	claudeImportHops    = 4
	geminiImportHops    = 5
	memoryLines         = 200
	memoryBytes         = 25_000
	codexDocBytes       = 32 << 10
)

// An Instruction is a file that agents load at the start of every conversation.
type Instruction struct {
	Path   string   `json:"path"`
	Agents []string `json:"agents"`
	Tokens int      `json:"tokens"`
	text   string   // the most that any of Agents loads of it
}

// An instructionFile is one real file, as an agent reached it.
type instructionFile struct {
	path, text string
	within     string // where its imports must stay, if that is set
}

type instructionSearch struct {
	root, home string
	repository []string // from the repository's top down to root
	found      []Instruction
	places     map[string]int // in found, by real path
}

// findInstructions lists each real file once. A cloned project is untrusted,
// so its links and imports stay inside it.
func findInstructions(root, home string) []Instruction {
	s := &instructionSearch{root: realPath(root), home: realPath(home), places: map[string]int{}}
	s.repository = []string{s.root}
	dirs := dirsDownTo(s.root)
	for i, dir := range dirs {
		if fsx.Exists(filepath.Join(dir, ".git")) {
			s.repository = dirs[i:]
		}
	}

	s.claudeCode(dirs)
	s.claudeMemory()
	s.codex()
	s.gemini()
	s.openCode()
	return s.found
}

func (s *instructionSearch) claudeCode(dirs []string) {
	load := func(file instructionFile) { s.addWithImports("claude-code", file, claudeImportHops) }
	user := s.userFile("claude-code", ".claude/CLAUDE.md")
	load(user)
	walked := map[string]bool{}
	walkRules(agentHomePath("claude-code", s.home, ".claude/rules"), "", walked, load)
	hasOwn := false
	for _, dir := range dirs {
		for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"} {
			path := filepath.Join(dir, name)

			// The user's file lies above most projects, and does not turn AGENTS.md off.
			hasOwn = hasOwn || (fsx.Exists(path) && realPath(path) != user.path)
			load(s.projectFile(dir, name))
		}
		walkRules(filepath.Join(dir, ".claude", "rules"), s.boundary(dir), walked, load)
	}

	if !hasOwn {
		for _, dir := range dirs {
			load(s.projectFile(dir, "AGENTS.md"))
		}
	}
}

// walkRules loads the rules that are not tied to paths.
func walkRules(dir, within string, walked map[string]bool, load func(instructionFile)) {
	dir = confinedPath(dir, within)
	if dir == "" || walked[dir] {
		return
	}

	walked[dir] = true
	children, _ := os.ReadDir(dir) // what cannot be read costs the agent nothing
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		if !child.Type().IsRegular() {
			walkRules(path, within, walked, load)
		}
		if filepath.Ext(path) != ".md" {
			continue
		}

		file := readInstruction(path, within)
		if rule, err := skill.Parse([]byte(file.text), ""); err == nil && rule.OpensWithFrontmatter() {
			if hasPaths(rule.Frontmatter) {
				continue
			}
			file.text = rule.Body
		}

		load(file)
	}
}

func hasPaths(frontmatter string) bool {
	var rule struct{ Paths yaml.Node }
	if yaml.Unmarshal([]byte(frontmatter), &rule) != nil {
		return strings.Contains("\n"+frontmatter, "\npaths:") // an unquoted glob is not YAML
	}
	return rule.Paths.Value != "" || len(rule.Paths.Content) > 0
}

func (s *instructionSearch) claudeMemory() {
	if on := mergeClaudeSettings(s.root, s.home).AutoMemory; (on != nil && !*on) || os.Getenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY") == "1" {
		return
	}

	// Worktrees share the memory of the main checkout.
	top := s.repository[0]
	link, _ := fsx.ReadFile(filepath.Join(top, ".git"), 4096)
	if checkout, _, ok := strings.Cut(strings.TrimPrefix(string(link), "gitdir: "), "/.git/worktrees/"); ok {
		top = realPath(pathFrom(top, checkout))
	}

	file := s.userFile("claude-code", ".claude/projects/"+memoryFolder(top)+"/memory/MEMORY.md")
	lines := strings.SplitAfterN(file.text, "\n", memoryLines+1)
	file.text = firstBytes(strings.Join(lines[:min(len(lines), memoryLines)], ""), memoryBytes)
	s.add("claude-code", file)
}

func memoryFolder(project string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(project)) {
		if letter := unit | 0x20; (letter < 'a' || letter > 'z') && (unit < '0' || unit > '9') {
			unit = '-'
		}
		name = append(name, byte(unit))
	}
	return string(name)
}

func (s *instructionSearch) codex() {
	s.add("codex", cmp.Or(s.userFile("codex", ".codex/AGENTS.override.md"), s.userFile("codex", ".codex/AGENTS.md")))
	room := codexDocBytes
	for _, dir := range s.repository {
		file := cmp.Or(s.projectFile(dir, "AGENTS.override.md"), s.projectFile(dir, "AGENTS.md"))
		file.text, room = firstBytes(file.text, room), max(0, room-len(file.text))
		s.add("codex", file)
	}
}

func (s *instructionSearch) gemini() {
	s.addWithImports("gemini", s.userFile("gemini", ".gemini/GEMINI.md"), geminiImportHops)
	for _, dir := range s.repository {
		s.addWithImports("gemini", s.projectFile(dir, "GEMINI.md"), geminiImportHops)
	}
}

func (s *instructionSearch) openCode() {
	s.add("opencode", cmp.Or(s.userFile("opencode", ".config/opencode/AGENTS.md"), s.userFile("opencode", ".claude/CLAUDE.md")))
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		found := false
		for _, dir := range s.repository {
			file := s.projectFile(dir, name)
			s.add("opencode", file)
			found = found || file.path != ""
		}

		if found {
			return
		}
	}
}

// add reports whether the file is new to the agent.
func (s *instructionSearch) add(id string, file instructionFile) bool {
	if strings.TrimSpace(file.text) == "" {
		return false
	}

	place, known := s.places[file.path]
	if !known {
		place, s.places[file.path] = len(s.found), len(s.found)
		s.found = append(s.found, Instruction{Path: s.shown(file.path)})
	}

	entry := &s.found[place]
	if slices.Contains(entry.Agents, id) {
		return false
	}

	entry.Agents = append(entry.Agents, id)
	if len(file.text) > len(entry.text) {
		entry.text = file.text
	}
	return true
}

// addWithImports goes breadth first, so a file is met by its shortest chain.
func (s *instructionSearch) addWithImports(id string, first instructionFile, hops int) {
	tried := map[string]bool{}
	for level := []instructionFile{first}; len(level) > 0; hops-- {
		var next []instructionFile
		for _, file := range level {
			uncommented, imports := scanInstruction(file.text)
			if id == "claude-code" {
				file.text = uncommented
			}
			if !s.add(id, file) || hops == 0 {
				continue
			}

			for _, name := range imports {
				path := pathFrom(filepath.Dir(file.path), name)
				if rest, ok := strings.CutPrefix(name, "~/"); ok && s.home != "" {
					path = filepath.Join(s.home, rest)
				}
				if !tried[path] {
					tried[path], next = true, append(next, readInstruction(path, file.within))
				}
			}
		}

		level = next
	}
}

// importPattern also matches code spans, to pass over the mentions inside them.
var importPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("``.*?``|`[^`]*`|(?:^|\\s)@((?:\\\\ |[^\\s`])+)")
})

// scanInstruction drops block HTML comments and lists the @imports, leaving code alone.
func scanInstruction(document string) (uncommented string, imports []string) {
	var kept strings.Builder
	fence, inComment := "", false
	for line := range strings.Lines(document) {
		bare := strings.TrimSpace(line)
		if fence == "" && (inComment || strings.HasPrefix(bare, "<!--")) {
			_, rest, closed := strings.Cut(line, "-->")
			inComment = !closed
			if strings.TrimSpace(rest) == "" {
				continue
			}

			line = rest
		}

		kept.WriteString(line)
		switch {
		case fence != "":
			if strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(bare, "~~~"), strings.HasPrefix(bare, "```") && !strings.Contains(strings.TrimLeft(bare, "`"), "`"):
			fence = strings.TrimSuffix(bare, strings.TrimLeft(bare, bare[:1]))
		case strings.Contains(line, "@"):
			for _, match := range importPattern().FindAllStringSubmatch(line, -1) {
				if name, _, _ := strings.Cut(match[1], "#"); name != "" {
					imports = append(imports, strings.ReplaceAll(name, `\ `, " "))
				}
			}
		}
	}

	return kept.String(), imports
}

func (s *instructionSearch) userFile(id, path string) instructionFile {
	return readInstruction(agentHomePath(id, s.home, path), "")
}

func (s *instructionSearch) projectFile(dir, name string) instructionFile {
	return readInstruction(filepath.Join(dir, name), s.boundary(dir))
}

// boundary is where the files of dir must stay. Those above the repository are the user's own.
func (s *instructionSearch) boundary(dir string) string {
	if slices.Contains(s.repository, dir) {
		return s.repository[0]
	}
	return ""
}

func (s *instructionSearch) shown(path string) string {
	prefix := ""
	if fsx.Within(s.root, path) {
		path, _ = filepath.Rel(s.root, path)
	} else if s.home != "" && fsx.Within(s.home, path) {
		prefix = "~/"
		path, _ = filepath.Rel(s.home, path)
	}
	return prefix + filepath.ToSlash(path)
}

// readInstruction gives the zero file for one that is missing, too large or out of bounds.
func readInstruction(path, within string) instructionFile {
	path = confinedPath(path, within)
	data, err := fsx.ReadFile(path, maxInstructionBytes)
	if err != nil {
		return instructionFile{}
	}
	return instructionFile{path, text.LF(text.Decode(data)), within}
}

func firstBytes(s string, limit int) string {
	return strings.ToValidUTF8(s[:min(len(s), limit)], "")
}
