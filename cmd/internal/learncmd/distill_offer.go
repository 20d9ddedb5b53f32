package learncmd

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/agent"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
)

// noWriter, as the model, asks for a draft.
const noWriter = "none"

// writerOf names the program that held a conversation, if shelf can ask it.
func writerOf(c *transcript.Conversation) string {
	known, _ := agent.Find(c.Format)
	return known.Program.Name
}

// writerChoices remembers, for each program, whether it may write skills.
type writerChoices struct {
	Version int             `json:"version"`
	Allowed map[string]bool `json:"allowed"`
}

// offerWriter asks once whether the agent that held the conversation should
// write the skill. It returns that program's name, or "".
func offerWriter(a *app.App, c *transcript.Conversation) (string, error) {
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
		a.Note("%s can write this skill, with your own login. Otherwise you get a draft.", program)
		allowed, answered = a.Confirm("Have " + program + " write it, now and next time?")
		if !answered {
			return "", nil
		}
		if err := choices.save(file, program, allowed); err != nil {
			return "", err
		}

		a.Note("Remembered in %s. --model %s or --model %s overrides it.", file, program, noWriter)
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
