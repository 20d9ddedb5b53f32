package transcript

import (
	"slices"
	"strings"
)

// skillReads infers uses for agents that have no skill tool and simply read
// SKILL.md. A skill counts once a turn, and not once the agent is editing it.
type skillReads struct {
	b *builder

	first    int             // in Uses, of this turn
	used     map[string]bool // this turn
	mentions []Use           // this turn's $names
	authored map[string]bool
}

// requested records a skill that the agent loaded at the person's word.
func (s *skillReads) requested(name string) { s.add(Use{Skill: name, ByUser: true}) }

func (s *skillReads) add(u Use) {
	if u.Skill == "" || s.used[u.Skill] || len(s.used) >= maxWaiting {
		return
	}
	if s.used == nil {
		s.used = map[string]bool{}
	}

	s.used[start(u.Skill, maxSkillName)] = true
	if s.b.id != "" { // one command can read several skills
		u.ID = s.b.id + "/" + u.Skill
	}

	s.b.use(u)
}

// mention notes each $name in a prompt. It may as well be a shell variable, so
// one that is never loaded ends in Commands, not Uses.
func (s *skillReads) mention(prompt string) {
	for word := range strings.FieldsSeq(prompt) {
		name, ok := strings.CutPrefix(strings.TrimRight(word, ".,:;!?"), "$")
		if ok && name != "" && name[0] >= 'a' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-:") == "" &&
			len(s.mentions) < maxMentions && !s.mentioned(name) {
			s.mentions = s.b.appendUse(s.mentions, Use{Skill: name, ByUser: true})
		}
	}
}

const maxMentions = 32

func (s *skillReads) mentioned(name string) bool {
	return slices.ContainsFunc(s.mentions, func(u Use) bool { return u.Skill == name })
}

// observe looks at a call that did not fail.
func (s *skillReads) observe(c *Call) {
	readsFile := c.Tool == "view" || strings.HasPrefix(strings.ToLower(c.Tool), "read")

	switch {
	case c.Action == Edit:
		s.edited(c.Path)
	case c.Action == View && readsFile:
		s.read(c.Path)
	case c.Action == Run && strings.Contains(c.Command, "SKILL.md"):
		for command := range strings.FieldsFuncSeq(c.Command, func(r rune) bool { return strings.ContainsRune(";&|\n", r) }) {
			s.command(strings.Fields(command))
		}
	}
}

func (s *skillReads) command(words []string) {
	readers := []string{"cat", "sed", "head", "nl", "bat", "less", "more", "type", "get-content"}
	if len(words) == 0 || !slices.Contains(readers, strings.ToLower(words[0])) {
		return
	}

	writes := false
	for _, word := range words[1:] {
		writes = writes || word[0] == '>' || (words[0] == "sed" && strings.HasPrefix(word, "-i"))
		if path := strings.Trim(word, `>"'`); writes {
			s.edited(path)
		} else {
			s.read(path)
		}
	}
}

func (s *skillReads) read(path string) {
	if name := skillOfPath(path); !s.authored[name] {
		s.add(Use{Skill: name, Inferred: true, ByUser: s.mentioned(name)})
	}
}

func (s *skillReads) edited(path string) {
	name := skillOfPath(path)
	if name == "" || s.authored[name] || len(s.authored) >= maxWaiting {
		return
	}
	if s.authored == nil {
		s.authored = map[string]bool{}
	}

	s.authored[start(name, maxSkillName)] = true
	turn := slices.DeleteFunc(s.b.Uses[s.first:], func(u Use) bool { return u.Inferred && u.Skill == name })
	s.b.Uses = s.b.Uses[:s.first+len(turn)]
}

func (s *skillReads) endTurn() {
	for _, u := range s.mentions {
		if !s.used[u.Skill] && len(s.b.Commands) < maxUses {
			s.b.Commands = append(s.b.Commands, u)
		}
	}
	s.first, s.used, s.mentions = len(s.b.Uses), nil, nil
}

// skillOfPath names the skill whose SKILL.md is at path, or gives "".
func skillOfPath(path string) string {
	dir, ok := strings.CutSuffix(strings.ReplaceAll(path, `\`, "/"), "/SKILL.md")
	name := dir[strings.LastIndexByte(dir, '/')+1:]
	if !ok || strings.HasPrefix(name, ".") || strings.ContainsAny(name, "*?[]{}$") {
		return ""
	}
	return name
}
