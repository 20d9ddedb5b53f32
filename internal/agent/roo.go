package agent

func roo() Agent {
	return Agent{
		ID:      "roo",
		Name:    "Roo Code",
		Project: []string{".roo/skills"},
		User:    []string{".roo/skills"},
	}
}
