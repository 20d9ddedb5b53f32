package agent

func amp() Agent {
	return Agent{
		ID:      "amp",
		Name:    "Amp",
		Project: []string{Listed, claudeSkills},
		User:    []string{".config/agents/skills", claudeSkills},
	}
}
