package agent

func qwen() Agent {
	return Agent{
		ID:      "qwen",
		Name:    "Qwen Code",
		Project: []string{".qwen/skills"},
		User:    []string{".qwen/skills"},
	}
}
