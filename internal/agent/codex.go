package agent

import "cmp"

// Codex is the ID of Codex.
const Codex = "codex"

func codex() Agent {
	const dir, env = ".codex", "CODEX_HOME"

	return Agent{
		ID:        Codex,
		Name:      "Codex",
		Project:   []string{Listed, ".codex/skills"},
		User:      []string{Listed, ".codex/skills"},
		ConfigDir: dir,
		ConfigEnv: env,

		Listing:      &Listing{Depth: 6, Above: UpToRepository, OwnSkills: true, NamesOnly: true, Build: codexListing},
		Instructions: codexInstructions,
		Setup: []SetupFile{
			{Path: ".codex/config.toml", TOMLServer: true},
			{Path: "AGENTS.md", Override: "AGENTS.override.md", Pointer: true},
		},
		Transcripts: []Store{
			{Env: env, Dir: dir, Path: "sessions", Layout: CodexLayout},
			{Env: env, Dir: dir, Path: "archived_sessions", Layout: CodexLayout},
		},
		Program: Program{Name: "codex", Protocol: CodexExec},
	}
}

func codexInstructions(l InstructionLoader) {
	l.Add(cmp.Or(l.UserFile(".codex/AGENTS.override.md"), l.UserFile(".codex/AGENTS.md")))

	room := 32 << 10 // bytes, for all of the project's files together
	for _, dir := range l.Repository() {
		file := cmp.Or(l.ProjectFile(dir, "AGENTS.override.md"), l.ProjectFile(dir, "AGENTS.md"))
		size := len(file.Text)

		file.Text = firstBytes(file.Text, room)
		l.Add(file)
		room = max(0, room-size)
	}
}
