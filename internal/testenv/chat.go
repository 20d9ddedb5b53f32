package testenv

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A Chat builds a transcript in Claude Code's format.
type Chat struct {
	ID, Dir string
	lines   []string
}

func (c *Chat) add(role, content string) *Chat {
	const layout = `{"type":%q,"uuid":"%s-%d","sessionId":%[2]q,"cwd":%[4]s,"message":{"role":%[1]q,"content":%[5]s}}` + "\n"

	c.lines = append(c.lines, fmt.Sprintf(layout, role, c.ID, len(c.lines), quoted(c.Dir), content))
	return c
}

// User adds what the person typed.
func (c *Chat) User(words string) *Chat { return c.add("user", quoted(words)) }

// Agent adds the agent's prose.
func (c *Chat) Agent(words string) *Chat {
	return c.add("assistant", `[{"type":"text","text":`+quoted(words)+`}]`)
}

// Ran adds a command that worked.
func (c *Chat) Ran(command, output string) *Chat {
	return c.call("Bash", `{"command":`+quoted(command)+`}`, output, false)
}

// Failed adds a command that exited with 1.
func (c *Chat) Failed(command, output string) *Chat {
	return c.call("Bash", `{"command":`+quoted(command)+`}`, "Exit code 1\n"+output, true)
}

// Refused adds a command that the person did not allow.
func (c *Chat) Refused(command string) *Chat {
	return c.call("Bash", `{"command":`+quoted(command)+`}`, "The user doesn't want to proceed with this tool use.", true)
}

// Wrote adds a new file.
func (c *Chat) Wrote(path, content string) *Chat {
	return c.call("Write", `{"file_path":`+quoted(path)+`,"content":`+quoted(content)+`}`, "File created successfully at: "+path, false)
}

// Used adds the use of a skill.
func (c *Chat) Used(skill string) *Chat {
	return c.call("Skill", `{"skill":`+quoted(skill)+`}`, "Launching skill: "+skill, false)
}

func (c *Chat) call(tool, input, output string, failed bool) *Chat {
	id := len(c.lines)
	c.add("assistant", fmt.Sprintf(`[{"type":"tool_use","id":"t%d","name":%q,"input":%s}]`, id, tool, input))
	return c.add("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"t%d","content":%s,"is_error":%t}]`, id, quoted(output), failed))
}

func (c *Chat) String() string { return strings.Join(c.lines, "") }

func quoted(s string) string {
	data, _ := json.Marshal(s) // a string always encodes
	return string(data)
}
