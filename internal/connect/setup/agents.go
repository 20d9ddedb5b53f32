package setup

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
)

const (
	manifestName = "shelf.toml"
	hookCommand  = "shelf hook"
	stdioServer  = `{"command":"shelf","args":["mcp"]}`
	codexTable   = "[mcp_servers.shelf]\ncommand = \"shelf\"\nargs = [\"mcp\"]\n"
	pointerStart = "<!-- shelf-setup -->"
	pointerEnd   = "<!-- /shelf-setup -->"
	pointerText  = "Before a specialised task, run `shelf search \"TASK\"` to find a skill, listed or not, then `shelf load NAME`."
)

// Agents are those that [Run] can set up.
func Agents() []string { return []string{"claude-code", "codex", "gemini", "opencode", "cursor"} }

// An edit changes a file's text. Both directions can be run twice.
type edit interface {
	add(source string) (string, error)
	remove(source string) (string, error)
}

type target struct {
	path  string
	edits []edit
}

func targetsOf(id, root string) []target {
	server := []edit{jsonEntry{[]string{"mcpServers"}, "shelf", stdioServer}}
	switch id {
	case "claude-code":
		const hook = `{"hooks":[{"type":"command","command":"` + hookCommand + `"}]}`
		return []target{{".mcp.json", server}, {".claude/settings.json", []edit{
			jsonEntry{path: []string{"hooks", "SessionStart"}, value: hook},
			jsonEntry{path: []string{"hooks", "UserPromptSubmit"}, value: hook},
		}}}
	case "codex":
		return []target{{".codex/config.toml", []edit{codexServer{}}}, {"AGENTS.md", []edit{pointer{}}}}
	case "gemini":
		return []target{{".gemini/settings.json", server}}
	case "cursor":
		return []target{{".cursor/mcp.json", server}}
	case "opencode":
		path := "opencode.json"
		if fsx.Exists(filepath.Join(root, "opencode.jsonc")) {
			path = "opencode.jsonc"
		}
		return []target{{path, []edit{jsonEntry{[]string{"mcp"}, "shelf", `{"type":"local","command":["shelf","mcp"]}`}}}}
	}

	return nil
}

type codexServer struct{}

func (codexServer) add(source string) (string, error) {
	doc, err := tomldoc.Parse([]byte(source))
	if err != nil {
		return "", err
	}

	servers := doc.Root.Get("mcp_servers")
	if servers.Get("shelf") != nil {
		return source, nil
	}

	result := appendParagraph(source, codexTable)
	if _, err := tomldoc.Parse([]byte(result)); err != nil {
		servers.Fail("write mcp_servers as [mcp_servers.NAME] sections, so that one can be added")
		return "", doc.Err()
	}
	return result, nil
}

func (codexServer) remove(source string) (string, error) {
	doc, err := tomldoc.Parse([]byte(source))
	if err != nil {
		return "", err
	}

	table := strings.ReplaceAll(strings.TrimSuffix(codexTable, "\n"), "\n", newlineOf(source))
	start := strings.Index(source, table)
	if start < 0 || len(doc.Root.Get("mcp_servers").Get("shelf").Table()) != 2 {
		return source, nil
	}
	return cutParagraph(source, start, start+len(table)), nil
}

// A pointer tells Codex how to find skills, since it lists them with no description.
type pointer struct{}

func (pointer) add(source string) (string, error) {
	if strings.Contains(source, pointerStart) {
		return source, nil
	}
	return appendParagraph(source, pointerStart+"\n"+pointerText+"\n"+pointerEnd+"\n"), nil
}

func (pointer) remove(source string) (string, error) {
	start := strings.Index(source, pointerStart)
	if start < 0 {
		return source, nil
	}

	length := strings.Index(source[start:], pointerEnd)
	if length < 0 {
		return "", errors.New(pointerStart + " has no " + pointerEnd + " after it")
	}
	return cutParagraph(source, start, start+length+len(pointerEnd)), nil
}

func newlineOf(source string) string {
	if strings.Contains(source, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func appendParagraph(source, paragraph string) string {
	if source != "" {
		paragraph = "\n" + paragraph
		if !strings.HasSuffix(source, "\n") {
			paragraph = "\n" + paragraph
		}
	}
	return source + strings.ReplaceAll(paragraph, "\n", newlineOf(source))
}

func cutParagraph(source string, start, end int) string {
	newline, head := newlineOf(source), source[:start]
	if strings.HasSuffix(head, newline+newline) {
		head = strings.TrimSuffix(head, newline)
	}
	return head + strings.TrimPrefix(source[end:], newline)
}
