package marketplace

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// parts are what an entry or a plugin.json declares besides skills. Each is a
// path, an object written in place, or a list of those.
type parts struct {
	Agents, Commands, OutputStyles json.RawMessage
	Hooks, MCPServers, LSPServers  json.RawMessage
}

// LeftOut counts what the plugin has besides skills, as in "8 agents, 1 command".
// It is empty if there is nothing.
func (p Plugin) LeftOut(files Files) string {
	var own parts
	if !p.entryAlone {
		own, _ = readJSON[parts](files, path.Join(p.Dir, pluginFile)) // Skills reports the error
	}

	var counts []string
	add := func(noun string, n int) {
		if n > 0 {
			counts = append(counts, text.Count(n, noun))
		}
	}

	add("agent", p.countPages(files, "agents", p.parts.Agents, own.Agents))
	add("command", p.countPages(files, "commands", p.parts.Commands, own.Commands))
	add("hook", p.countSettings(files, "hooks/hooks.json", countHooks, p.parts.Hooks, own.Hooks))
	add("MCP server", p.countSettings(files, ".mcp.json", countServers, p.parts.MCPServers, own.MCPServers))
	add("language server", p.countSettings(files, ".lsp.json", countServers, p.parts.LSPServers, own.LSPServers))
	add("output style", p.countPages(files, "output-styles", p.parts.OutputStyles, own.OutputStyles))
	return strings.Join(counts, ", ")
}

// places splits declarations into paths in the tree and objects written in
// place. The usual path is among them, by the same rule as for skills.
func (p Plugin) places(usual string, declared []json.RawMessage) (names []string, objects []json.RawMessage) {
	for _, written := range declared {
		var items []json.RawMessage
		if len(written) > 0 && json.Unmarshal(written, &items) != nil {
			items = []json.RawMessage{written}
		}

		for _, item := range items {
			var relative string
			if json.Unmarshal(item, &relative) != nil {
				objects = append(objects, item)
			} else if name, err := beneath(p.Dir, relative); err == nil {
				names = append(names, name)
			}
		}
	}

	if !p.atTop || len(names) == 0 {
		names = append(names, path.Join(p.Dir, usual))
	}

	slices.Sort(names)
	return slices.Compact(names), objects
}

// countPages counts parts that are one Markdown file each.
func (p Plugin) countPages(files Files, usual string, declared ...json.RawMessage) int {
	names, objects := p.places(usual, declared)
	pages := map[string]bool{}
	for _, name := range names {
		for _, file := range files.Files(name) {
			if path.Ext(file) == ".md" {
				pages[file] = true
			}
		}
	}

	// An object names its parts, and may point to the same files.
	named := 0
	for _, object := range objects {
		named += countKeys(object)
	}
	return max(len(pages), named)
}

// countSettings counts parts that are written in JSON. A file that is not JSON counts as one.
func (p Plugin) countSettings(files Files, usual string, count func([]byte) int, declared ...json.RawMessage) int {
	names, objects := p.places(usual, declared)
	total := 0
	for _, name := range names {
		object, err := readJSON[json.RawMessage](files, name)
		if err != nil {
			total++
		}
		objects = append(objects, object)
	}

	for _, object := range objects {
		total += count(object)
	}
	return total
}

func countKeys(object []byte) int {
	var keys map[string]json.RawMessage
	if json.Unmarshal(object, &keys) != nil {
		return 0
	}
	return len(keys)
}

// unwrap returns the value of the key, which is optional around an object.
func unwrap(object []byte, key string) []byte {
	var keys map[string]json.RawMessage
	if json.Unmarshal(object, &keys) != nil || keys[key] == nil {
		return object
	}
	return keys[key]
}

func countServers(object []byte) int { return countKeys(unwrap(object, "mcpServers")) }

func countHooks(object []byte) int {
	object = unwrap(object, "hooks")
	var events map[string][]struct{ Hooks []json.RawMessage }
	if json.Unmarshal(object, &events) != nil {
		return countKeys(object)
	}

	total := 0
	for _, matchers := range events {
		for _, matcher := range matchers {
			total += max(1, len(matcher.Hooks))
		}
	}
	return total
}
