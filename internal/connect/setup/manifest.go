package setup

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
)

const agentsKey, builtinKey = "agents", "builtin"

// A manifestNote is a comment in shelf.toml that says what setup put there. Being
// in the file, it outlasts other edits and reaches every clone.
type manifestNote struct {
	agents []string // that are set up
	added  []string // the keys that setup created, and the IDs that it put among the agents
}

const noteFormat = "# Added by shelf setup (%s): %s"

// cutNote returns the manifest without its note, and where the note stood.
func cutNote(source string) (rest string, note manifestNote, at int) {
	pattern := regexp.MustCompile(`(?m)^[ \t]*# Added by shelf setup \((.+)\): (.*\S)[ \t]*\r?$\n?`)
	match := pattern.FindStringSubmatchIndex(source)
	if match == nil {
		return source, note, 0
	}

	note.agents = strings.Split(source[match[2]:match[3]], ", ")
	note.added = strings.Split(source[match[4]:match[5]], ", ")
	return source[:match[0]] + source[match[1]:], note, match[0]
}

// insert puts the note above the keys that it is about, unless it has nothing to say.
func (n manifestNote) insert(source string) (string, error) {
	doc, err := tomldoc.Parse([]byte(source))
	if err != nil || len(n.added) == 0 || len(n.agents) == 0 {
		return source, err
	}

	at := 0
	first := slices.IndexFunc(doc.Root.Items, func(v *tomldoc.Value) bool { return v.Key == agentsKey || v.Key == builtinKey })
	if first >= 0 {
		at = doc.Root.Items[first].LineStart()
	}

	line := fmt.Sprintf(noteFormat, strings.Join(n.agents, ", "), strings.Join(n.added, ", "))
	return source[:at] + line + newlineOf(source) + source[at:], nil
}

// A manifestAgent is an ID among the manifest's agents, with the built-in skill listed for it.
type manifestAgent string

// A manifestStep makes one edit, and keeps the note up to date.
type manifestStep func(*tomldoc.Doc, *manifestNote)

func (id manifestAgent) add(source string) (string, error) {
	source, note, _ := cutNote(source)
	note.agents = including(note.agents, string(id))

	source, err := runSteps(source, &note, id.addToAgents, addBuiltin)
	if err != nil {
		return "", err
	}
	return note.insert(source)
}

func (id manifestAgent) remove(source string) (string, error) {
	rest, note, at := cutNote(source)
	if !slices.Contains(note.agents, string(id)) {
		return source, nil
	}

	note.agents = excluding(note.agents, string(id))

	rest, err := runSteps(rest, &note, id.removeFromAgents, removeAgentsKey, removeBuiltin)
	if err != nil {
		return "", err
	}

	doc, err := tomldoc.Parse([]byte(rest))
	if err != nil {
		return "", err
	}

	// The only keys above the first table were setup's, and so is the blank line after them.
	hasKeys := slices.ContainsFunc(doc.Root.Items, func(v *tomldoc.Value) bool { return !v.IsTable() })
	if !hasKeys && at <= len(rest) {
		rest = rest[:at] + strings.TrimPrefix(rest[at:], newlineOf(rest))
	}
	return note.insert(rest)
}

// runSteps gives each step the text that the one before it left.
func runSteps(source string, note *manifestNote, steps ...manifestStep) (string, error) {
	for _, step := range steps {
		doc, err := tomldoc.Parse([]byte(source))
		if err != nil {
			return "", err
		}

		step(doc, note)
		data, err := doc.Bytes()
		if err != nil {
			return "", err
		}

		source = string(data)
	}
	return source, nil
}

func (id manifestAgent) is(written string) bool {
	found, _ := agent.Find(written)
	return found.ID == string(id)
}

func (id manifestAgent) addToAgents(doc *tomldoc.Doc, note *manifestNote) {
	list := doc.Root.Get(agentsKey)
	ids := list.Texts()
	if list == nil {
		ids = agent.Defaults()
	}
	if doc.Err() != nil || slices.ContainsFunc(ids, id.is) {
		return
	}

	if list == nil {
		doc.Set(nil, map[string]string{agentsKey: tomldoc.List(append(ids, string(id)))})
		note.added = including(note.added, agentsKey)
	} else {
		doc.Append(list, string(id))
	}

	note.added = including(note.added, string(id))
}

func (id manifestAgent) removeFromAgents(doc *tomldoc.Doc, note *manifestNote) {
	list := doc.Root.Get(agentsKey)
	i := slices.IndexFunc(list.Texts(), id.is)
	if i >= 0 && slices.Contains(note.added, string(id)) {
		doc.Drop(list, i)
	}

	note.added = excluding(note.added, string(id))
}

// removeAgentsKey deletes a list that setup created, once it says only the default.
func removeAgentsKey(doc *tomldoc.Doc, note *manifestNote) {
	isDefault := slices.Equal(doc.Root.Get(agentsKey).Texts(), agent.Defaults())
	if isDefault && slices.Contains(note.added, agentsKey) {
		doc.Set(nil, map[string]string{agentsKey: ""})
		note.added = excluding(note.added, agentsKey)
	}
}

func addBuiltin(doc *tomldoc.Doc, note *manifestNote) {
	if doc.Root.Get(builtinKey) == nil {
		doc.Set(nil, map[string]string{builtinKey: "true"})
		note.added = including(note.added, builtinKey)
	}
}

// removeBuiltin waits for the last agent, and keeps a value that the user has changed.
func removeBuiltin(doc *tomldoc.Doc, note *manifestNote) {
	isLast := len(note.agents) == 0
	if isLast && slices.Contains(note.added, builtinKey) && doc.Root.Get(builtinKey).Bool() {
		doc.Set(nil, map[string]string{builtinKey: ""})
	}
}

func including(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func excluding(list []string, item string) []string {
	return slices.DeleteFunc(list, func(other string) bool { return other == item })
}
