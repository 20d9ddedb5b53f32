package agent

import "cmp"

// OpenCode is the ID of OpenCode.
const OpenCode = "opencode"

func openCode() Agent {
	return Agent{
		ID:      OpenCode,
		Name:    "OpenCode",
		Project: []string{Listed, claudeSkills, ".opencode/skills", ".opencode/skill"},
		User:    []string{Listed, claudeSkills, ".config/opencode/skills", ".config/opencode/skill", ".opencode/skills", ".opencode/skill"},
		XDGDir:  "opencode",

		Listing:      &Listing{Depth: 6, Above: UpToRepositoryOrHome, DotFolders: true, Build: xmlListing},
		Instructions: openCodeInstructions,
		Setup: []SetupFile{{
			Path:        "opencode.json",
			Alternative: "opencode.jsonc",
			JSON:        []JSONEntry{{Path: []string{"mcp"}, Key: "shelf", Value: `{"type":"local","command":["shelf","mcp"]}`}},
		}},
		Transcripts: []Store{{Env: "XDG_DATA_HOME", Dir: ".local/share", Path: "opencode", Layout: OpenCodeLayout}},
	}
}

// openCodeInstructions loads CLAUDE.md only where there is no AGENTS.md.
func openCodeInstructions(l InstructionLoader) {
	l.Add(cmp.Or(l.UserFile(".config/opencode/AGENTS.md"), l.UserFile(".claude/CLAUDE.md")))

	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		found := false
		for _, dir := range l.Repository() {
			file := l.ProjectFile(dir, name)
			l.Add(file)
			found = found || file.Path != ""
		}

		if found {
			return
		}
	}
}
