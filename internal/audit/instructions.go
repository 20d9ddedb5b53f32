package audit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"

	"go.yaml.in/yaml/v3"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/markdown"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

const maxInstructionBytes = 4 << 20

// An Instruction is a file that agents load at the start of every conversation.
type Instruction struct {
	Path   string   `json:"path"`
	Agents []string `json:"agents"`
	Tokens int      `json:"tokens"`
	Hooked bool     `json:"-"` // the start hook adds it, and Path only describes it
	text   string   // the most that any of Agents loads of it
}

// An instructionLoader is the [agent.InstructionLoader] of an audit. It serves
// one agent after another, and lists each real file once.
type instructionLoader struct {
	root, home string
	ancestors  []string
	repository []string

	agent  agent.Agent     // whose files are being loaded
	walked map[string]bool // the folders of rules that this agent has read

	found  []Instruction
	places map[string]int // positions in found, by real path
}

// findInstructions lists the instruction files of all agents. A cloned project
// is untrusted, so its links and imports stay inside it.
func findInstructions(root, home string) []Instruction {
	s := &instructionLoader{root: fsx.RealPath(root), home: fsx.RealPath(home), places: map[string]int{}}
	s.ancestors = dirsDownTo(s.root)
	s.repository = []string{s.root}
	for i, dir := range s.ancestors {
		if fsx.Exists(filepath.Join(dir, ".git")) {
			s.repository = s.ancestors[i:]
		}
	}

	for _, a := range agent.All() {
		if a.Instructions != nil {
			s.agent = a
			s.walked = map[string]bool{}
			a.Instructions(s)
		}
	}
	return s.found
}

func (s *instructionLoader) Home() string         { return s.home }
func (s *instructionLoader) Ancestors() []string  { return s.ancestors }
func (s *instructionLoader) Repository() []string { return s.repository }

func (s *instructionLoader) UserRules(path string) []agent.InstructionFile {
	return s.readRules(agentHomePath(s.agent, s.home, path), "")
}

func (s *instructionLoader) ProjectRules(dir, path string) []agent.InstructionFile {
	return s.readRules(filepath.Join(dir, path), s.boundary(dir))
}

// readRules reads the rules beneath dir that are not tied to paths.
func (s *instructionLoader) readRules(dir, within string) []agent.InstructionFile {
	dir = confinedPath(dir, within)
	if dir == "" || s.walked[dir] {
		return nil
	}

	s.walked[dir] = true
	var rules []agent.InstructionFile
	children, _ := os.ReadDir(dir) // the agent cannot load an unreadable folder either
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		if !child.Type().IsRegular() {
			rules = append(rules, s.readRules(path, within)...)
		}
		if filepath.Ext(path) != ".md" {
			continue
		}

		file := readInstruction(path, within)
		rule, err := skill.Parse([]byte(file.Text), "")
		if err == nil && rule.OpensWithFrontmatter() {
			if hasPaths(rule.Frontmatter) {
				continue
			}
			file.Text = rule.Body
		}

		rules = append(rules, file)
	}

	return rules
}

func hasPaths(frontmatter string) bool {
	var rule struct{ Paths yaml.Node }
	if yaml.Unmarshal([]byte(frontmatter), &rule) != nil {
		return strings.Contains("\n"+frontmatter, "\npaths:") // an unquoted glob is not YAML
	}
	return rule.Paths.Value != "" || len(rule.Paths.Content) > 0
}

func (s *instructionLoader) Add(file agent.InstructionFile) { s.add(file) }

// add reports whether the file is new to the agent.
func (s *instructionLoader) add(file agent.InstructionFile) bool {
	if strings.TrimSpace(file.Text) == "" {
		return false
	}

	place, known := s.places[file.Path]
	if !known {
		place = len(s.found)
		s.places[file.Path] = place
		s.found = append(s.found, Instruction{Path: s.displayPath(file.Path)})
	}

	entry := &s.found[place]
	if slices.Contains(entry.Agents, s.agent.ID) {
		return false
	}

	entry.Agents = append(entry.Agents, s.agent.ID)
	if len(file.Text) > len(entry.text) {
		entry.text = file.Text
	}
	return true
}

// AddWithImports goes breadth first, so that each file is reached by its shortest chain.
func (s *instructionLoader) AddWithImports(first agent.InstructionFile, how agent.Imports) {
	hops := how.Hops
	tried := map[string]bool{}
	for level := []agent.InstructionFile{first}; len(level) > 0; hops-- {
		var next []agent.InstructionFile
		for _, file := range level {
			uncommented, imports := scanInstruction(file.Text)
			if how.DropComments {
				file.Text = uncommented
			}
			if !s.add(file) || hops == 0 {
				continue
			}

			for _, name := range imports {
				path := pathFrom(filepath.Dir(file.Path), name)
				if rest, ok := strings.CutPrefix(name, "~/"); ok && s.home != "" {
					path = filepath.Join(s.home, rest)
				}
				if !tried[path] {
					tried[path] = true
					next = append(next, readInstruction(path, file.Within))
				}
			}
		}

		level = next
	}
}

// importPattern also matches code spans, to pass over the mentions inside them.
var importPattern = lazy.Regexp("``.*?``|`[^`]*`|(?:^|\\s)@((?:\\\\ |[^\\s`])+)")

// scanInstruction drops block HTML comments and lists the @imports, leaving code alone.
func scanInstruction(document string) (uncommented string, imports []string) {
	var kept strings.Builder
	var fence markdown.Fence
	inComment := false
	for line := range strings.Lines(document) {
		bare := strings.TrimSpace(line)
		if !fence.IsOpen() && (inComment || strings.HasPrefix(bare, "<!--")) {
			_, rest, closed := strings.Cut(line, "-->")
			inComment = !closed
			if strings.TrimSpace(rest) == "" {
				continue
			}

			line = rest
		}

		kept.WriteString(line)
		inCode := fence.Scan(bare)
		if !inCode && strings.Contains(line, "@") {
			for _, match := range importPattern().FindAllStringSubmatch(line, -1) {
				if name, _, _ := strings.Cut(match[1], "#"); name != "" {
					imports = append(imports, strings.ReplaceAll(name, `\ `, " "))
				}
			}
		}
	}

	return kept.String(), imports
}

func (s *instructionLoader) UserFile(path string) agent.InstructionFile {
	return readInstruction(agentHomePath(s.agent, s.home, path), "")
}

func (s *instructionLoader) ProjectFile(dir, name string) agent.InstructionFile {
	return readInstruction(filepath.Join(dir, name), s.boundary(dir))
}

// boundary is where the files of dir must stay. Those above the repository are the user's own.
func (s *instructionLoader) boundary(dir string) string {
	if slices.Contains(s.repository, dir) {
		return s.repository[0]
	}
	return ""
}

func (s *instructionLoader) displayPath(path string) string {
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
func readInstruction(path, within string) agent.InstructionFile {
	path = confinedPath(path, within)
	data, err := fsx.ReadFile(path, maxInstructionBytes)
	if err != nil {
		return agent.InstructionFile{}
	}
	return agent.InstructionFile{Path: path, Text: text.LF(text.Decode(data)), Within: within}
}
