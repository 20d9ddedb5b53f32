package agent

import "strings"

// HookCommand is the command that an agent's hooks run.
const HookCommand = "shelf hook"

// A SetupFile is a file in the project that shelf setup adds entries to.
type SetupFile struct {
	Path        string // slash-separated, relative to the project
	Alternative string // edited in place of Path, if it exists
	Override    string // a file that the agent reads in place of Path; setup warns of it

	JSON       []JSONEntry
	TOMLServer bool // add the table [mcp_servers.shelf]
	Pointer    bool // add a paragraph that says how to search for skills
}

// A JSONEntry is a member of the object at Path or, with no Key, an element of
// the array there. Setup's records name entries by position, so add new ones last.
type JSONEntry struct {
	Path  []string
	Key   string
	Value string // compact JSON
}

// mcpServersEntry is the usual way to name an MCP server in JSON.
func mcpServersEntry() []JSONEntry {
	return []JSONEntry{{Path: []string{"mcpServers"}, Key: "shelf", Value: `{"command":"shelf","args":["mcp"]}`}}
}

// RunsHook reports whether setup makes the agent run [HookCommand].
func (a Agent) RunsHook() bool {
	for _, file := range a.Setup {
		for _, entry := range file.JSON {
			if strings.Contains(entry.Value, HookCommand) {
				return true
			}
		}
	}
	return false
}
