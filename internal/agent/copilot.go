package agent

func copilot() Agent {
	return Agent{
		ID:      "copilot",
		Name:    "GitHub Copilot",
		Project: []string{Listed, ".github/skills", claudeSkills},
		User:    []string{Listed, ".copilot/skills"},
	}
}
