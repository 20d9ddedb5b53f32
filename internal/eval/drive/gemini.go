package drive

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/skill"
)

func geminiDriver() driver {
	return driver{
		program:   "gemini",
		skillsDir: ".agents/skills",
		signIn:    "check GEMINI_API_KEY, or your Vertex AI credentials",
		ready:     geminiReady,
		start:     startGemini,
		read:      readGemini,
	}
}

// geminiAuth names the way to log in that the environment offers, or is "".
func geminiAuth() string {
	switch {
	case os.Getenv("GOOGLE_GENAI_USE_VERTEXAI") == "true":
		return "vertex-ai"
	case os.Getenv("GEMINI_API_KEY") != "":
		return "gemini-api-key"
	}
	return ""
}

func geminiReady() error {
	if geminiAuth() != "" {
		return nil
	}
	return fault.New(fault.NoKey, "gemini needs an API key here: it keeps your login in one folder with your skills and history, which a run must not see").
		WithHint("set GEMINI_API_KEY, or GOOGLE_GENAI_USE_VERTEXAI=true for Vertex AI")
}

const (
	// geminiKept picks the user's model, sandbox and rules from the settings.
	// Hooks, servers and extensions would bring in other skills.
	geminiKept = `{model,modelConfigs,privacy,security,adminPolicyPaths,` +
		`"tools":{tools.sandbox,tools.sandboxAllowedPaths,tools.sandboxNetworkAccess,tools.core,tools.allowed,tools.exclude,tools.confirmationRequired}}`

	// geminiOwn goes on top. The usual ten attempts take minutes to report a
	// refusal, and a case's .env file could name another address.
	geminiOwn = `{
		"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 3},
		"advanced": {"ignoreLocalEnv": true},
		"security": {"auth": {"selectedType": %s}},
		"policyPaths": [%s]
	}`
)

// geminiSettings returns the settings of a run whose own rules are in the file policy.
func geminiSettings(policy string) (string, error) {
	own := filepath.Join(userFolder("GEMINI_CLI_HOME", ""), ".gemini")
	content, err := readJSONC(filepath.Join(own, "settings.json"))
	if err != nil {
		return "", err
	}

	// Naming any policy hides the user's folder of them, so it is named too.
	var policies []string
	for _, path := range gjson.Get(content, "policyPaths").Array() {
		policies = append(policies, path.Raw)
	}
	if len(policies) == 0 {
		policies = append(policies, jsonString(filepath.Join(own, "policies")))
	}
	policies = append(policies, jsonString(policy))

	over := fmt.Sprintf(geminiOwn, jsonString(geminiAuth()), strings.Join(policies, ","))
	return mergeJSON(gjson.Get(content, geminiKept), gjson.Parse(over)).Raw, nil
}

// geminiPolicy lets a headless run load skills. At priority 0, the user's own rules win.
func geminiPolicy(job Job) string {
	const rule = "[[rule]]\ntoolName = %q\ndecision = %q\npriority = %d\n"
	if job.textOnly {
		return fmt.Sprintf(rule, "*", "deny", 999)
	}

	policy := fmt.Sprintf(rule, "activate_skill", "allow", 0)
	policy += fmt.Sprintf(rule, "web_fetch", "deny", 0) // the mode that allows edits would allow this too
	for _, command := range job.Allow {
		policy += fmt.Sprintf(rule, "run_shell_command", "allow", 0) + fmt.Sprintf("commandPrefix = %q\n", command)
	}
	return policy
}

// startGemini gives Gemini CLI a new home, which hides the user's skills and takes its history.
func startGemini(job Job, at folders) (invocation, error) {
	const policy = "home/.gemini/policies/run.toml"
	settings, err := geminiSettings(filepath.Join(at.root, policy))
	if err != nil {
		return invocation{}, err
	}
	for _, file := range []skill.File{
		{Path: "home/.gemini/settings.json", Data: []byte(settings)},
		{Path: policy, Data: []byte(geminiPolicy(job))},
		{Path: ".gemini/.env"}, // ends its search of the folders above
	} {
		if err := writeInside(at.root, file); err != nil {
			return invocation{}, err
		}
	}

	args := []string{"--output-format", "stream-json"}
	if !job.textOnly {
		args = append(args, "--approval-mode", "auto_edit")
	}
	if job.Model != "" {
		args = append(args, "--model="+job.Model)
	}

	// It lists no skills in a folder that it does not trust.
	env := []string{"GEMINI_CLI_HOME=" + at.home, "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true"}
	return invocation{args: args, env: env, stdin: job.Prompt}, nil
}

func readGemini(stdout string, job Job) (outcome Outcome, finished bool) {
	calls := map[string]gjson.Result{}
	var answer strings.Builder
	var lastError string
	for line := range strings.Lines(stdout) {
		event := gjson.Parse(line)
		switch event.Get("type").Str {
		case "init":
			outcome.Model = event.Get("model").Str
		case "message":
			if event.Get("role").Str == "assistant" {
				answer.WriteString(event.Get("content").Str)
			}
		case "tool_use":
			answer.Reset() // the answer is what follows the last call
			calls[event.Get("tool_id").Str] = event
			if event.Get("tool_name").Str == "run_shell_command" {
				outcome.Commands = append(outcome.Commands, event.Get("parameters.command").Str)
			}
		case "tool_result":
			if event.Get("status").Str == "success" {
				readGeminiCall(calls[event.Get("tool_id").Str], job, &outcome)
			}
		case "error":
			lastError = event.Get("message").Str
		case "result":
			finished = true
			outcome.Tokens = cmp.Or(sum(event, "stats.total_tokens"), sum(event, "stats.input_tokens", "stats.output_tokens"))
			if event.Get("status").Str != "success" {
				outcome.Failure = reported(cmp.Or(event.Get("error.message").Str, lastError, "it gave no reason"))
			}
		}
	}

	outcome.Answer = answer.String()
	return outcome, finished
}

// readGeminiCall notes the skill that a successful call loaded.
func readGeminiCall(call gjson.Result, job Job, outcome *Outcome) {
	switch call.Get("tool_name").Str {
	case "activate_skill":
		outcome.noteLoaded(call.Get("parameters.name").Str)
	case "read_file":
		outcome.noteRead(call.Get("parameters.file_path").Str, job.Skills)
	case "run_shell_command":
		outcome.noteRead(call.Get("parameters.command").Str, job.Skills)
	}
}
