package drive

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const maxSettings = 4 << 20

func claudeDriver() driver {
	return driver{
		program:   "claude",
		skillsDir: ".claude/skills",
		signIn:    "run `claude auth login`, or set ANTHROPIC_API_KEY",
		start:     startClaude,
		read:      readClaude,
	}
}

// claudeSettings are those of the user's that a run keeps: how to reach the
// model, and what the agent may do. Hooks and plugins would bring in other skills.
type claudeSettings struct {
	Env           map[string]json.RawMessage `json:"env,omitempty"`
	Model         string                     `json:"model,omitempty"`
	KeyHelper     string                     `json:"apiKeyHelper,omitempty"`
	AWSRefresh    string                     `json:"awsAuthRefresh,omitempty"`
	AWSExport     string                     `json:"awsCredentialExport,omitempty"`
	Permissions   json.RawMessage            `json:"permissions,omitempty"`
	Sandbox       json.RawMessage            `json:"sandbox,omitempty"`
	NoSkillShells bool                       `json:"disableSkillShellExecution,omitempty"`
}

func readClaudeSettings() (claudeSettings, error) {
	var settings claudeSettings
	path := filepath.Join(userFolder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")
	data, err := fsx.ReadFile(path, maxSettings)
	content := strings.TrimSpace(text.Decode(data))
	if errors.Is(err, fs.ErrNotExist) || err == nil && content == "" {
		return settings, nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(content), &settings)
	}
	if err != nil {
		return settings, fmt.Errorf("reading the permission rules in %s: %w", path, err)
	}
	return settings, nil
}

// startClaude gives Claude Code a new configuration folder, which hides the
// user's skills and takes its counts of their use. The login stays where it is.
func startClaude(job Job, at folders) (invocation, error) {
	settings, err := readClaudeSettings()
	if err != nil {
		return invocation{}, err
	}

	env := []string{"DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1"}
	if os.Getenv("CLAUDE_CODE_MAX_RETRIES") == "" {
		env = append(env, "CLAUDE_CODE_MAX_RETRIES=2") // its own ten take minutes to report a refusal
	}
	if _, set := os.LookupEnv("CLAUDE_SECURESTORAGE_CONFIG_DIR"); !set {
		env = append(env, "CLAUDE_SECURESTORAGE_CONFIG_DIR="+os.Getenv("CLAUDE_CONFIG_DIR")) // empty means the usual place
	}
	// These may hold a key, so they are never written to a file.
	for name, value := range settings.Env {
		env = append(env, name+"="+gjson.ParseBytes(value).String())
	}
	settings.Env = nil
	env = append(env, "CLAUDE_CONFIG_DIR="+at.home)

	kept, err := json.Marshal(settings)
	if err != nil {
		return invocation{}, err
	}
	if err := os.WriteFile(filepath.Join(at.home, "settings.json"), kept, 0o600); err != nil {
		return invocation{}, err
	}
	return invocation{args: claudeArgs(job), env: env, stdin: job.Prompt}, nil
}

func claudeArgs(job Job) []string {
	args := []string{"-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence",
		"--setting-sources", "user,project", "--strict-mcp-config"}
	if job.Model != "" {
		args = append(args, "--model", job.Model)
	}
	if job.MaxCost > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(job.MaxCost, 'f', -1, 64))
	}
	if job.textOnly {
		return append(args, "--tools", "", "--disable-slash-commands")
	}

	// It may edit its own folder. Whatever else would need the user's consent is denied.
	allowed := []string{"Skill"}
	for _, command := range job.Allow {
		allowed = append(allowed, "Bash("+command+":*)")
	}
	return append(args, "--permission-mode", "acceptEdits", "--allowedTools", strings.Join(allowed, ","))
}

func readClaude(stdout string, job Job) (outcome Outcome, finished bool) {
	calls := map[string]gjson.Result{}
	for line := range strings.Lines(stdout) {
		event := gjson.Parse(line)
		switch event.Get("type").Str {
		case "system":
			readClaudeNotice(event, &outcome)
		case "assistant":
			outcome.Failure = nil // a retry went through
			for _, call := range event.Get(`message.content.#(type=="tool_use")#`).Array() {
				calls[call.Get("id").Str] = call
				if call.Get("name").Str == "Bash" {
					outcome.Commands = append(outcome.Commands, call.Get("input.command").Str)
				}
			}
		case "user":
			for _, result := range event.Get(`message.content.#(type=="tool_result")#`).Array() {
				if !result.Get("is_error").Bool() {
					readClaudeCall(calls[result.Get("tool_use_id").Str], job, &outcome)
				}
			}
		case "result":
			finished = true
			readClaudeResult(event, &outcome)
		}
	}
	return outcome, finished
}

func readClaudeNotice(event gjson.Result, outcome *Outcome) {
	switch event.Get("subtype").Str {
	case "init":
		outcome.Model = event.Get("model").Str
		for _, name := range event.Get("skills").Array() {
			outcome.Listed = append(outcome.Listed, name.Str)
		}
	case "api_retry":
		outcome.Failure = reported("API error " + event.Get("error_status").String() + " " + event.Get("error").String())
	}
}

// readClaudeCall notes the skill that a successful call loaded.
func readClaudeCall(call gjson.Result, job Job, outcome *Outcome) {
	switch call.Get("name").Str {
	case "Skill":
		outcome.noteLoaded(strings.TrimPrefix(call.Get("input.skill").Str, "/"))
	case "Read":
		outcome.noteRead(call.Get("input.file_path").Str, job.Skills)
	case "Bash":
		outcome.noteRead(call.Get("input.command").Str, job.Skills)
	}
}

func readClaudeResult(event gjson.Result, outcome *Outcome) {
	cost := event.Get("total_cost_usd")
	outcome.Cost, outcome.HasCost = cost.Float(), cost.Exists()

	// modelUsage includes subagents, which usage omits.
	outcome.Tokens = 0
	for _, usage := range event.Get("modelUsage.@values").Array() {
		outcome.Tokens += sum(usage, "inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
	}
	if outcome.Tokens == 0 {
		outcome.Tokens = sum(event.Get("usage"), "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
	}

	subtype := event.Get("subtype").Str
	switch {
	case subtype == "error_max_budget_usd":
		outcome.Failure = &Failure{Kind: OverBudget}
	case strings.HasPrefix(subtype, "error"):
		outcome.Failure = reported(subtype + " " + event.Get("errors.0").String())
	case event.Get("is_error").Bool():
		outcome.Failure = reported(event.Get("api_error_status").String() + " " + event.Get("result").Str)
	default:
		outcome.Answer, outcome.Failure = event.Get("result").Str, nil
	}
}

func sum(object gjson.Result, keys ...string) (total int) {
	for _, key := range keys {
		total += int(object.Get(key).Int())
	}
	return total
}
