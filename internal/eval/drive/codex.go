package drive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

func codexDriver() driver {
	return driver{
		program:   "codex",
		skillsDir: ".agents/skills",
		signIn:    "run `codex login`, or set CODEX_API_KEY",
		start:     startCodex,
		read:      readCodex,
	}
}

// codexSettings is what a run must know of the user's config.toml.
type codexSettings struct {
	Model       string              `toml:"model"`
	Sandbox     string              `toml:"sandbox_mode"`
	Permissions string              `toml:"default_permissions"`
	Servers     map[string]struct{} `toml:"mcp_servers"`
}

func readCodexSettings() (codexSettings, error) {
	var settings codexSettings
	path := filepath.Join(userFolder("CODEX_HOME", ".codex"), "config.toml")
	data, err := fsx.ReadFile(path, maxSettings)
	if err == nil {
		err = toml.Unmarshal([]byte(text.Decode(data)), &settings)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings, fmt.Errorf("reading %s: %w", path, err)
	}
	return settings, nil
}

// startCodex keeps Codex's own folder, for the login, the provider and the
// rules. Flags hide the skills and memories in it, and a new HOME hides the rest.
func startCodex(job Job, at folders) (invocation, error) {
	settings, err := readCodexSettings()
	if err != nil {
		return invocation{}, err
	}
	own := userFolder("CODEX_HOME", ".codex")
	if !fsx.Exists(own) {
		own = at.home
	}

	args := []string{"exec", "--json", "--ephemeral", "--skip-git-repo-check"}
	switch {
	case job.textOnly:
		args = append(args, "--sandbox", "read-only", "-c", "features.shell_tool=false", "-c", "web_search=disabled")
	case settings.Sandbox != "read-only" && settings.Permissions == "":
		args = append(args, "--sandbox", "workspace-write")
	}
	for _, override := range codexOverrides(own, settings) {
		args = append(args, "-c", override)
	}
	if len(job.Programs) > 0 {
		args = append(args, "-c", "allow_login_shell=false") // which would reset PATH
	}
	if job.Model != "" {
		args = append(args, "--model", job.Model)
	}

	env := []string{"CODEX_HOME=" + own, "HOME=" + at.home}
	if key := os.Getenv("OPENAI_API_KEY"); key != "" && os.Getenv("CODEX_API_KEY") == "" && !fsx.Exists(filepath.Join(own, "auth.json")) {
		env = append(env, "CODEX_API_KEY="+key)
	}
	return invocation{args: append(args, "-"), env: env, stdin: job.Prompt}, nil
}

// codexOverrides turn off, for one run, all that could show a skill of the user's or record the run.
func codexOverrides(own string, settings codexSettings) []string {
	home, _ := os.UserHomeDir()
	var skills, servers []string
	for _, dir := range []string{filepath.Join(own, "skills"), filepath.Join(home, ".agents", "skills")} {
		for _, path := range skillDocuments(dir, codexSkillDepth) {
			skills = append(skills, fmt.Sprintf("{path=%q,enabled=false}", path))
		}
	}
	for name := range settings.Servers {
		servers = append(servers, fmt.Sprintf("%q={enabled=false}", name))
	}

	return []string{
		"features.hooks=false", "features.plugins=false", "features.memories=false", "features.apps=false",
		"notify=[]", "history.persistence=none",
		"skills.config=[" + strings.Join(skills, ",") + "]",
		"mcp_servers={" + strings.Join(servers, ",") + "}",
	}
}

// codexSkillDepth is how many folders down Codex looks for skills.
const codexSkillDepth = 6

// skillDocuments finds each SKILL.md under dir, through links too.
func skillDocuments(dir string, depth int) []string {
	var found []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.Name() == "SKILL.md":
			found = append(found, fsx.RealPath(path))
		case depth > 0 && !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), "."):
			found = append(found, skillDocuments(path, depth-1)...)
		}
	}
	return found
}

func readCodex(stdout string, job Job) (outcome Outcome, finished bool) {
	// Codex does not say which model it used.
	outcome.Model = job.Model
	if settings, err := readCodexSettings(); err == nil && job.Model == "" {
		outcome.Model = settings.Model
	}

	for line := range strings.Lines(stdout) {
		event := gjson.Parse(line)
		switch event.Get("type").Str {
		case "item.completed":
			readCodexItem(event.Get("item"), job, &outcome)
		case "error":
			outcome.Failure = reported(event.Get("message").Str)
		case "turn.failed":
			outcome.Failure = reported(event.Get("error.message").Str)
		case "turn.completed":
			finished, outcome.Failure = true, nil
			outcome.Tokens += sum(event.Get("usage"), "input_tokens", "output_tokens")
		}
	}
	return outcome, finished
}

func readCodexItem(item gjson.Result, job Job, outcome *Outcome) {
	switch item.Get("type").Str {
	case "agent_message":
		outcome.Answer, outcome.Failure = item.Get("text").Str, nil
	case "command_execution":
		command := item.Get("command").Str
		outcome.Commands, outcome.Failure = append(outcome.Commands, command), nil
		if item.Get("exit_code").Raw == "0" {
			outcome.noteRead(command, job.Skills)
		}
	}
}
