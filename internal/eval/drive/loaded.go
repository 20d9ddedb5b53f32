package drive

import (
	"path"
	"slices"
	"strings"
)

// noteLoaded adds a skill to those loaded, once.
func (o *Outcome) noteLoaded(name string) {
	if name != "" && !slices.Contains(o.Loaded, name) {
		o.Loaded = append(o.Loaded, name)
	}
}

// noteRead counts as loaded each skill whose SKILL.md a path or a command
// names, or that shelf load prints.
func (o *Outcome) noteRead(mention string, skills []Skill) {
	mention = strings.ToLower(strings.ReplaceAll(mention, `\`, "/"))
	words := strings.FieldsFunc(mention, func(r rune) bool { return strings.ContainsRune(" \t\n'\";&|()<>", r) })
	for i, word := range words {
		for _, s := range skills {
			name := strings.ToLower(s.Name)
			if strings.HasSuffix("/"+word, "/"+name+"/skill.md") || loadedByShelf(words[i:]) == name {
				o.noteLoaded(s.Name)
			}
		}
	}
}

// loadedByShelf returns NAME if the words start with "shelf load NAME", and otherwise "".
func loadedByShelf(words []string) string {
	if strings.TrimSuffix(path.Base(words[0]), ".exe") != "shelf" {
		return ""
	}

	operands := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return strings.HasPrefix(word, "-") })
	if len(operands) < 2 || operands[0] != "load" {
		return ""
	}
	return operands[1]
}
