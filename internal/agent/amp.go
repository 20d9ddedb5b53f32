package agent

func amp() Agent {
	return Agent{
		ID:      "amp",
		Name:    "Amp",
		Project: []string{Listed, claudeSkills},
		User:    []string{".config/agents/skills", ".config/amp/skills", claudeSkills}, // XDG_CONFIG_HOME moves only its settings
	}
}
