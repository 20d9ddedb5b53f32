package agent

import (
	"cmp"
	"fmt"
	"unicode/utf8"
)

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

		Listing:      &Listing{Depth: 6, Above: UpToRepository, NamesOnly: true, Build: codexListing},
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

// codexListing follows version 0.177, which sends names and paths only. Its
// budget is 2% of the window, at four bytes a token.
func codexListing(found []Skill, session Session) ListingResult {
	result := ListingResult{Budget: session.Window * 2 / 100 * 4}
	for _, s := range found {
		if s.invalid() || s.BOM || s.LinkedFile {
			continue
		}

		line := fmt.Sprintf("- %s: (file: r1/%s/SKILL.md)\n", cmp.Or(s.Name, s.Folder), s.Folder)
		if result.Used+len(line) > result.Budget {
			continue
		}

		result.Lines = append(result.Lines, Line{s, line})
		result.Used += len(line)
		result.Characters += utf8.RuneCountInString(line)
		result.Dropped = append(result.Dropped, s.Folder)
		result.Accepted = append(result.Accepted, s)
	}

	result.Skills = len(result.Accepted)
	if result.Skills > 0 {
		result.Note = "By default it sends no descriptions; shelf setup codex adds a pointer to AGENTS.md"
	}
	return result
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
