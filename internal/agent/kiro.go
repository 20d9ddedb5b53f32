package agent

func kiro() Agent {
	return Agent{
		ID:      "kiro",
		Name:    "Kiro",
		Project: []string{".kiro/skills"},
		User:    []string{".kiro/skills"},
		NoLinks: true,
	}
}
