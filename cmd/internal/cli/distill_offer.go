package cli

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
)

// noWriter, as the model, asks for a draft.
const noWriter = "none"

// writerOf names the program that held a conversation, if shelf can ask it.
func writerOf(c *transcript.Conversation) string {
	return map[string]string{"claude-code": "claude", "codex": "codex"}[c.Format]
}

// writerChoices remembers, for each program, whether it may write skills.
type writerChoices struct {
	Version int             `json:"version"`
	Allowed map[string]bool `json:"allowed"`
}

// offerWriter asks once whether the agent that held the conversation should
// write the skill. It returns that program's name, or "".
func (a *app) offerWriter(c *transcript.Conversation) (string, error) {
	program := writerOf(c)
	if path, _ := exec.LookPath(program); path == "" {
		return "", nil
	}

	dirs, err := home.Find()
	if err != nil {
		return "", err
	}

	file := filepath.Join(dirs.Data, "writers.json")

	choices := writerChoices{Version: 1, Allowed: map[string]bool{}}
	if data, err := os.ReadFile(file); err == nil {
		_ = json.Unmarshal(data, &choices) // if it is damaged, the question comes again
	}

	allowed, answered := choices.Allowed[program]
	if !answered {
		a.note("%s can write this skill, with your own login. Otherwise you get a draft.", program)
		allowed, answered = a.confirm("Have " + program + " write it, now and next time? [Y/n] ")
		if !answered {
			return "", nil
		}
		if err := choices.save(file, program, allowed); err != nil {
			return "", err
		}

		a.note("Remembered in %s. --model %s or --model %s overrides it.", file, program, noWriter)
	}

	if !allowed {
		return "", nil
	}
	return program, nil
}

func (c writerChoices) save(file, program string, allowed bool) error {
	if c.Allowed == nil {
		c.Allowed = map[string]bool{}
	}

	c.Allowed[program] = allowed

	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return fsx.WriteFile(file, data, 0o600)
}

// confirm asks a question whose default is yes. At the end of the input nothing was answered.
func (a *app) confirm(question string) (yes, answered bool) {
	input := bufio.NewScanner(a.stdin)
	for {
		_, _ = a.stderr.WriteString(question) // the answer shows whether it was seen
		if !input.Scan() {
			return false, false
		}

		switch strings.ToLower(strings.TrimSpace(input.Text())) {
		case "", "y", "yes":
			return true, true
		case "n", "no":
			return false, true
		}
	}
}
