package agent

func junie() Agent {
	return Agent{
		ID:      "junie",
		Name:    "Junie",
		Project: []string{".junie/skills"},
		User:    []string{".junie/skills"},
	}
}
