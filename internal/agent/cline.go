package agent

func cline() Agent {
	return Agent{
		ID:      "cline",
		Name:    "Cline",
		Project: []string{".cline/skills", ".clinerules/skills", claudeSkills},
		User:    []string{".cline/skills"},
	}
}
