package dream

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/distill"
	"github.com/shelf-skills/shelf/internal/memory"
	"github.com/shelf-skills/shelf/skill"
)

// A change is the new content of one file.
type change struct {
	kind    Kind
	label   string
	path    string
	content []byte
}

func (k *knowledge) newMemory(s suggestion) (change, error) {
	body := strings.TrimSpace(s.Text)
	if !strings.Contains(body, s.Summary) {
		body = strings.TrimSpace(s.Summary + "\n\n" + body)
	}

	path, content, err := k.store.Render(memory.Draft{Name: s.Name, Description: s.Summary, Body: body, Type: memory.Feedback})
	if err == nil && fsx.Exists(path) {
		err = fmt.Errorf("there is a memory %s already", s.Name)
	}
	return change{KindCorrection, "Remember", path, content}, err
}

func (k *knowledge) editMemory(s suggestion) (change, error) {
	i := slices.IndexFunc(k.memories, func(m memory.Memory) bool { return m.Name == s.Name && m.Scope == memory.Team })
	if i < 0 {
		return change{}, fmt.Errorf("the team has no memory %s", s.Name)
	}

	m := k.memories[i]
	content, err := replaceOnce(text.Decode(m.Data), s.Old, s.Text)

	// A description often repeats the rule, and must not keep the old one.
	isRepeated := s.Old != "" && strings.Contains(m.Description, s.Old) && strings.Count(m.Body, s.Old) == 1
	if err != nil && isRepeated {
		_, content, err = k.store.Render(memory.Draft{
			Name:        filepath.Base(m.Path),
			Description: strings.Replace(m.Description, s.Old, s.Text, 1),
			Body:        strings.Replace(m.Body, s.Old, s.Text, 1),
			Type:        m.Type,
			Scope:       m.Scope,
		})
	}
	return change{KindCorrection, "Edit the memory " + s.Name, m.Path, content}, err
}

func (k *knowledge) newSkill(s suggestion, found support) (change, error) {
	isName := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(s.Name) && skill.SafeName(s.Name)
	if !isName {
		return change{}, fmt.Errorf("%q cannot name a skill", s.Name)
	}

	path := filepath.Join(k.root, "skills", s.Name, skill.FileName)
	if fsx.Exists(path) || slices.ContainsFunc(k.skills, func(d document) bool { return d.name == s.Name }) {
		return change{}, fmt.Errorf("there is a skill %s already", s.Name)
	}

	body := strings.TrimSpace(s.Text)
	if body == "" {
		return change{}, errors.New("the skill has no text")
	}

	content := fmt.Appendf(nil, "---\nname: %s\ndescription: %s\n---\n\n%s\n", s.Name, strconv.Quote(s.Summary), body)
	return change{KindProcedure, "Make the skill " + s.Name, path, content}, k.checkSkill(s.Name, content, nil, found)
}

func (k *knowledge) editSkill(s suggestion, found support) (change, error) {
	i := slices.IndexFunc(k.skills, func(d document) bool { return d.name == s.Name })
	if i < 0 {
		return change{}, fmt.Errorf("the project has no skill %s", s.Name)
	}

	d := k.skills[i]
	content, err := replaceOnce(d.text, s.Old, s.Text)
	if err != nil {
		return change{}, err
	}

	base, err := skill.LoadAsIs(filepath.Dir(d.path))
	if err != nil {
		return change{}, err
	}
	return change{KindSkillEdit, "Edit the skill " + s.Name, d.path, content}, k.checkSkill(s.Name, content, base, found)
}

// checkSkill checks a new SKILL.md against the cited conversations. For an edit, base
// is the existing skill and supplies the other files.
func (k *knowledge) checkSkill(name string, content []byte, base *skill.Bundle, found support) error {
	files := []skill.File{{Path: skill.FileName, Data: content}}
	if base != nil {
		files = append(files, slices.DeleteFunc(slices.Clone(base.Files), func(f skill.File) bool { return f.Path == base.Document })...)
	}

	bundle, err := skill.NewBundle(files, name)
	if err != nil {
		return err
	}

	var conversations []*transcript.Conversation
	for _, source := range found.sources {
		conversation, err := source.read()
		if err != nil {
			return err
		}
		conversations = append(conversations, conversation)
	}

	problems, _ := distill.Check(bundle, conversations, base, k.root)
	if len(problems) > 0 {
		return errors.New(problems[0].String())
	}
	return nil
}

// replaceOnce replaces the only occurrence of old, and keeps the file's line endings.
func replaceOnce(file, old, replacement string) ([]byte, error) {
	// The writer saw the text indented, and may have copied it so.
	if !strings.Contains(text.LF(file), old) {
		unindent := strings.NewReplacer("\n  ", "\n")
		old, replacement = unindent.Replace("\n" + old)[1:], unindent.Replace("\n" + replacement)[1:]
	}

	if strings.Contains(file, "\r\n") {
		old, replacement = strings.ReplaceAll(old, "\n", "\r\n"), strings.ReplaceAll(replacement, "\n", "\r\n")
	}

	switch {
	case old == "" || strings.Count(file, old) != 1:
		return nil, errors.New("the passage to replace is not in the file exactly once")
	case old == replacement:
		return nil, errors.New("it changes nothing")
	}
	return []byte(strings.Replace(file, old, replacement, 1)), nil
}
