package drive

import (
	"slices"
	"strings"
)

// noteLoaded adds a skill to those loaded, once.
func (o *Outcome) noteLoaded(name string) {
	if name != "" && !slices.Contains(o.Loaded, name) {
		o.Loaded = append(o.Loaded, name)
	}
}

// noteRead counts as loaded each skill whose SKILL.md a path or a command names.
func (o *Outcome) noteRead(mention string, skills []Skill) {
	mention = strings.ToLower(strings.ReplaceAll(mention, `\`, "/"))
	words := strings.FieldsFunc(mention, func(r rune) bool { return strings.ContainsRune(" \t\n'\";&|()<>", r) })
	for _, word := range words {
		for _, s := range skills {
			if strings.HasSuffix("/"+word, "/"+strings.ToLower(s.Name)+"/skill.md") {
				o.noteLoaded(s.Name)
			}
		}
	}
}
