package dream

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/builtin"
	"github.com/shelf-skills/shelf/internal/distill"
	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/internal/home"
	"github.com/shelf-skills/shelf/internal/memory"
	"github.com/shelf-skills/shelf/internal/secret"
	"github.com/shelf-skills/shelf/internal/text"
	"github.com/shelf-skills/shelf/skill"
)

// knowledge is what a project already tells its agents.
type knowledge struct {
	root     string
	store    *memory.Store
	memories []memory.Memory
	standing []document          // memories and instruction files
	skills   map[string]document // by name
}

// A document is a Markdown file, with what each of its sentences asks.
type document struct {
	path, text string
	sayings    []saying
}

type saying struct {
	line   int
	text   string
	stance evidence.Stance
}

func readKnowledge(root string, dirs home.Dirs) (*knowledge, error) {
	root, err := fsx.Resolve(root)
	if err != nil {
		return nil, err
	}
	k := &knowledge{root: root, skills: map[string]document{}}
	if k.store, err = memory.Open(root, dirs); err != nil {
		return nil, err
	}
	k.memories = k.store.Scan().Memories
	for _, m := range k.memories {
		k.standing = append(k.standing, document{path: m.Path, text: text.Decode(m.Data)}.parsed())
	}
	for _, name := range []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"} {
		if d, ok := k.read(filepath.Join(root, name)); ok {
			k.standing = append(k.standing, d.parsed())
		}
	}
	ix, err := index.Open(root)
	if err != nil {
		return nil, err
	}
	catalog, err := ix.Scan()
	if err != nil {
		return nil, err
	}
	paths := map[string]string{}
	if tree, err := skill.OpenDir(filepath.Join(root, "skills")); err == nil { // most projects have none
		for _, found := range tree.Skills() {
			paths[filepath.Base(found.Dir)] = filepath.Join(root, "skills", found.Dir, skill.FileName)
		}
	}
	for _, entry := range catalog.Skills {
		paths[entry.Name] = entry.Path
	}
	for name, path := range paths {
		if d, ok := k.read(path); ok && name != builtin.Name {
			k.skills[name] = d
		}
	}
	return k, nil
}

// read takes a file only if it is in the project, and in an encoding that can be added to.
func (k *knowledge) read(path string) (document, bool) {
	path, err := fsx.ResolveWithin(k.root, path)
	if err != nil {
		return document{}, false
	}
	data, err := fsx.ReadFile(path, maxTargetSize)
	return document{path: path, text: string(data)}, err == nil && utf8.Valid(data)
}

func (d document) parsed() document {
	for i, line := range strings.Split(d.text, "\n") {
		if strings.HasPrefix(line, "name:") {
			continue
		}
		line = strings.TrimSpace(strings.TrimPrefix(line, "description:"))
		parts := strings.Split(line, ". ")
		if len(parts) > 1 {
			parts = append(parts, line)
		}
		for _, part := range parts {
			if stance := evidence.StanceOf(part); len(stance.All) > 0 {
				d.sayings = append(d.sayings, saying{i + 1, part, stance})
			}
		}
	}
	return d
}

// says reports whether a document has a finding's rule, or most of its commands.
func (d document) says(f finding) bool {
	if f.kind == KindCorrection {
		stance := evidence.StanceOf(f.subject)
		return slices.ContainsFunc(d.sayings, func(s saying) bool { return s.stance.Agrees(stance) || s.stance.Includes(stance) })
	}
	named := 0
	for _, command := range f.commands {
		if fixed, _, _ := strings.Cut(command, placeholder); strings.Contains(d.text, fixed) {
			named++
		}
	}
	return named > 0 && named*4 >= len(f.commands)*3
}

// propose turns a finding into a change, unless it is no news or its quotes do not hold.
func (k *knowledge) propose(f finding) (p Proposal, ok bool, err error) {
	var target string
	var content []byte
	_, name, _ := strings.Cut(f.skill, ":") // a plugin's skill has a prefix
	used, edits := k.skills[f.skill]
	if !edits {
		used, edits = k.skills[name]
	}
	switch {
	case f.kind == KindContradiction:
	case slices.ContainsFunc(k.standing, func(d document) bool { return d.says(f) }), edits && used.parsed().says(f):
		return p, false, nil
	case edits:
		f.kind, f.summary = KindSkillEdit, fmt.Sprintf("Add to the skill %s: %s", filepath.Base(filepath.Dir(used.path)), f.subject)
		target, content = used.path, []byte(distill.AddRule(used.text, f.subject, strings.ContainsFunc(f.subject, isHan)))
	case f.draft != nil:
		target, content = k.newSkill(f)
	default:
		target, content = k.newMemory(f)
	}
	if target == "" && f.kind != KindContradiction {
		return p, false, nil
	}
	quotes, ok := quotesOf(f)
	if !ok {
		return p, false, nil
	}
	if quote, opposed := k.opposition(f); opposed {
		f.kind, target, quotes = KindContradiction, "", append([]Quote{quote}, quotes...)
		f.summary = fmt.Sprintf("Conversations say “%s”, but %s says otherwise", f.subject, filepath.Base(quote.File))
	}
	p = newProposal(f.kind, f.subject, f.summary)
	p.Conversations, p.Evidence = f.conversations(), quotes
	if target != "" {
		err = p.Change(k.root, target, content)
	}
	return p, true, err
}

// opposition finds where the project already says the opposite of a rule.
func (k *knowledge) opposition(f finding) (Quote, bool) {
	if f.kind != KindCorrection && f.kind != KindSkillEdit {
		return Quote{}, false
	}
	stance := evidence.StanceOf(f.subject)
	for _, d := range k.standing {
		for _, s := range d.sayings {
			if s.stance.Opposes(stance) {
				return Quote{d.path, s.line, longestPart(secret.Scrub(s.text), s.text)}, true
			}
		}
	}
	return Quote{}, false
}

// newMemory returns no path if the name is taken, or the text cannot be a memory.
func (k *knowledge) newMemory(f finding) (string, []byte) {
	draft := memory.Draft{Description: f.description, Body: f.body, Type: memory.Feedback}
	if f.kind != KindCorrection {
		draft.Name, draft.Type = nameOf(f.subject), memory.Project
	}
	path, data, err := k.store.Render(draft)
	if err != nil || fsx.Exists(path) {
		return "", nil
	}
	return path, data
}

// newSkill returns no path if a skill has the name or the steps already.
func (k *knowledge) newSkill(f finding) (string, []byte) {
	name := nameOf(f.subject)
	if name == "" {
		name = nameOf(strings.Join(f.commands[:2], " "))
	}
	for other, d := range k.skills {
		if other == name || d.says(f) {
			return "", nil
		}
	}
	path := filepath.Join(k.root, "skills", name, skill.FileName)
	files := distill.Render(f.first, *f.draft, name)
	if name == "" || distill.CheckName(name) != nil || fsx.Exists(path) || len(files) != 1 {
		return "", nil
	}
	return path, files[0].Data
}

func nameOf(subject string) string {
	words := strings.FieldsFunc(strings.ToLower(subject), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return strings.Join(words[:min(len(words), maxNameWords)], "-")
}

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }
