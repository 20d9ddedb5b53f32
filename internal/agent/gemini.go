package agent

// Gemini is the ID of Gemini CLI.
const Gemini = "gemini"

func gemini() Agent {
	return Agent{
		ID:      Gemini,
		Name:    "Gemini CLI",
		Project: []string{Listed, ".gemini/skills"},
		User:    []string{Listed, ".gemini/skills"},
		HomeEnv: "GEMINI_CLI_HOME",

		Listing:      &Listing{Depth: 1, Build: xmlListing},
		Instructions: geminiInstructions,
		Setup:        []SetupFile{{Path: ".gemini/settings.json", JSON: mcpServersEntry()}},
		Transcripts:  []Store{{Env: "GEMINI_CLI_HOME", Path: ".gemini/tmp", Layout: GeminiLayout}},
	}
}

func geminiInstructions(l InstructionLoader) {
	imports := Imports{Hops: 5}

	l.AddWithImports(l.UserFile(".gemini/GEMINI.md"), imports)
	for _, dir := range l.Repository() {
		l.AddWithImports(l.ProjectFile(dir, "GEMINI.md"), imports)
	}
}
