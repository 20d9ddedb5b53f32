package agent

// Cursor is the ID of Cursor.
const Cursor = "cursor"

func cursor() Agent {
	return Agent{
		ID:      Cursor,
		Name:    "Cursor",
		Project: []string{Listed, ".cursor/skills", claudeSkills, ".codex/skills"},
		User:    []string{Listed, ".cursor/skills", claudeSkills, ".codex/skills"},

		Setup:       []SetupFile{{Path: ".cursor/mcp.json", JSON: mcpServersEntry()}},
		Transcripts: []Store{{Dir: ".cursor", Path: "projects", Layout: CursorLayout}},
	}
}
