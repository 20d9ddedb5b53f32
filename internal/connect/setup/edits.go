package setup

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
)

const (
	manifestName = "shelf.toml"
	serverTable  = "[mcp_servers.shelf]\ncommand = \"shelf\"\nargs = [\"mcp\"]\n"
	pointerStart = "<!-- shelf-setup -->"
	pointerEnd   = "<!-- /shelf-setup -->"
	pointerText  = "Before a specialised task, run `shelf search \"TASK\"` to find a skill, listed or not, then `shelf load NAME`."
)

// Agents are those that [Run] can set up.
func Agents() []string {
	return agent.IDsWhere(func(a agent.Agent) bool { return len(a.Setup) > 0 })
}

// An edit changes a file's text. Both directions can be run twice.
type edit interface {
	add(source string) (string, error)
	remove(source string) (string, error)
}

// A target is a file in the project, and the edits to make in it.
type target struct {
	path  string
	edits []edit
}

// targetsOf turns an agent's set-up files into edits. It is empty for an agent
// that shelf cannot set up.
func targetsOf(a agent.Agent, root string) []target {
	var targets []target
	for _, file := range a.Setup {
		t := target{path: file.Path}
		if file.Alternative != "" && fsx.Exists(filepath.Join(root, file.Alternative)) {
			t.path = file.Alternative
		}

		for _, entry := range file.JSON {
			t.edits = append(t.edits, jsonEntry{path: entry.Path, key: entry.Key, value: entry.Value})
		}
		if file.TOMLServer {
			t.edits = append(t.edits, tomlServer{})
		}
		if file.Pointer {
			t.edits = append(t.edits, pointer{})
		}

		targets = append(targets, t)
	}

	return targets
}

// A tomlServer is shelf's table among the MCP servers of a TOML file.
type tomlServer struct{}

func (tomlServer) add(source string) (string, error) {
	doc, err := tomldoc.Parse([]byte(source))
	if err != nil {
		return "", err
	}

	servers := doc.Root.Get("mcp_servers")
	if servers.Get("shelf") != nil {
		return source, nil
	}

	result := appendParagraph(source, serverTable)
	if _, err := tomldoc.Parse([]byte(result)); err != nil {
		servers.Fail("write mcp_servers as [mcp_servers.NAME] sections, so that one can be added")
		return "", doc.Err()
	}
	return result, nil
}

func (tomlServer) remove(source string) (string, error) {
	doc, err := tomldoc.Parse([]byte(source))
	if err != nil {
		return "", err
	}

	table := strings.ReplaceAll(strings.TrimSuffix(serverTable, "\n"), "\n", newlineOf(source))
	start := strings.Index(source, table)
	if start < 0 || len(doc.Root.Get("mcp_servers").Get("shelf").Table()) != 2 {
		return source, nil
	}
	return cutParagraph(source, start, start+len(table)), nil
}

// A pointer is a paragraph that tells an agent how to search for skills. It is
// for agents that list skills with no description.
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
