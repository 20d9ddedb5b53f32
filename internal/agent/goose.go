package agent

func goose() Agent {
	return Agent{
		ID:      "goose",
		Name:    "Goose",
		Project: []string{Listed, claudeSkills, ".goose/skills"},
		User:    []string{".config/agents/skills", ".config/goose/skills", claudeSkills},
		XDGDir:  "goose", // it finds .config/agents from the home folder
	}
}
