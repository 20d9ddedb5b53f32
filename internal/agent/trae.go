package agent

func trae() Agent {
	return Agent{
		ID:      "trae",
		Name:    "Trae",
		Project: []string{".trae/skills"},
		User:    []string{".trae/skills"},
	}
}
