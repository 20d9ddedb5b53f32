package agent

func windsurf() Agent {
	return Agent{
		ID:      "windsurf",
		Name:    "Windsurf",
		Project: []string{Listed, ".windsurf/skills"},
		User:    []string{Listed, ".codeium/windsurf/skills"},
	}
}
