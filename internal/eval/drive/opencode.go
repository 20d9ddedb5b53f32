package drive

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

func openCodeDriver() driver {
	return driver{
		program:   "opencode",
		skillsDir: ".opencode/skills",
		signIn:    "run `opencode auth login`, or set your provider's API key",
		start:     startOpenCode,
		read:      readOpenCode,
	}
}

// What a run keeps of the user's configuration, and what goes on top. Plugins,
// servers and instructions would bring in other skills.
const (
	openCodeModelKeys = "model,small_model,provider,enabled_providers,disabled_providers"
	openCodeRuleKeys  = "permission,tools,agent"

	// Unless told to go on, it stops with no answer at the first call that is refused.
	openCodeOwn     = `{"autoupdate":false,"share":"disabled","snapshot":false,"experimental":{"continue_loop_on_deny":true}}`
	openCodeNoTools = `{"permission":{"*":"deny"}}`
)

// readOpenCodeConfig merges the user's configuration in OpenCode's own order.
func readOpenCodeConfig() (gjson.Result, error) {
	global := filepath.Join(userFolder("XDG_CONFIG_HOME", ".config"), "opencode")
	both := func(dir string) []string {
		return []string{filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc")}
	}
	paths := append([]string{filepath.Join(global, "config.json")}, both(global)...)
	if path := os.Getenv("OPENCODE_CONFIG"); path != "" {
		paths = append(paths, path)
	}
	paths = append(paths, both(userFolder("", ".opencode"))...)
	if dir := os.Getenv("OPENCODE_CONFIG_DIR"); dir != "" {
		paths = append(paths, both(dir)...)
	}

	var config gjson.Result
	for _, path := range paths {
		content, err := readJSONC(path)
		if err != nil {
			return config, err
		}
		config = mergeJSON(config, gjson.Parse(anchorPaths(content, filepath.Dir(path))))
	}

	content, err := plainJSON("OPENCODE_CONFIG_CONTENT", os.Getenv("OPENCODE_CONFIG_CONTENT"))
	return mergeJSON(config, gjson.Parse(anchorPaths(content, "."))), err
}

// anchorPaths keeps the paths in a configuration from dir true in a run, which
// has another home: those of {file:PATH}, and of rules that start with ~/.
func anchorPaths(content, dir string) string {
	inString := func(path string) string {
		absolute, _ := filepath.Abs(path)
		return strings.Trim(jsonString(filepath.ToSlash(absolute)), `"`) + "/"
	}
	home := inString(userFolder("", ""))
	content = strings.NewReplacer(`{file:~/`, `{file:`+home, `"~/`, `"`+home, `"$HOME/`, `"`+home).Replace(content)

	return regexp.MustCompile(`\{file:[^}]+`).ReplaceAllStringFunc(content, func(reference string) string {
		path := strings.TrimPrefix(reference, "{file:")
		if filepath.IsAbs(path) {
			return reference
		}
		return "{file:" + inString(dir) + path
	})
}

// startOpenCode gives OpenCode a new home, configuration folder and database,
// which hide the user's skills and history. The login stays in its data folder.
func startOpenCode(job Job, at folders) (invocation, error) {
	user, err := readOpenCodeConfig()
	if err != nil {
		return invocation{}, err
	}
	config := mergeJSON(user.Get("{"+openCodeModelKeys+"}"), gjson.Parse(openCodeOwn))
	if job.textOnly {
		config = mergeJSON(config, gjson.Parse(openCodeNoTools))
	} else {
		config = mergeJSON(config, user.Get("{"+openCodeRuleKeys+"}"))
	}

	env := []string{
		"HOME=" + at.home, "USERPROFILE=" + at.home,
		"XDG_CONFIG_HOME=" + filepath.Join(at.home, ".config"),
		"XDG_DATA_HOME=" + userFolder("XDG_DATA_HOME", ".local/share"),
		"XDG_STATE_HOME=" + userFolder("XDG_STATE_HOME", ".local/state"),
		"XDG_CACHE_HOME=" + userFolder("XDG_CACHE_HOME", ".cache"),
		"OPENCODE_DB=" + filepath.Join(at.home, "opencode.db"),
		"OPENCODE_CONFIG_CONTENT=" + config.Raw, // it may hold a key, so it is never written to a file
		"OPENCODE_CONFIG=", "OPENCODE_AUTO_SHARE=false",
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",

		// Outside a repository, it would search every folder up to the root.
		"OPENCODE_DISABLE_EXTERNAL_SKILLS=1", "OPENCODE_DISABLE_PROJECT_CONFIG=1",
		"OPENCODE_CONFIG_DIR=" + filepath.Join(at.work, ".opencode"),
	}

	args := []string{"run", "--format", "json", "--title", "shelf eval"} // without a title it asks the model for one
	if job.Model != "" {
		args = append(args, "--model="+job.Model)
	}
	return invocation{args: args, env: env, stdin: job.Prompt}, nil
}

func readOpenCode(stdout string, job Job) (outcome Outcome, finished bool) {
	// OpenCode does not say which model it used.
	config, _ := readOpenCodeConfig()
	outcome.Model = cmp.Or(job.Model, config.Get("model").Str)

	var answer []string
	var lacksRipgrep bool
	for line := range strings.Lines(stdout) {
		event := gjson.Parse(line)
		part := event.Get("part")
		switch event.Get("type").Str {
		case "step_start":
			answer, finished = nil, false
		case "text":
			// The step's own last event is sometimes lost.
			answer, finished = append(answer, part.Get("text").Str), true
		case "tool_use":
			finished = false
			readOpenCodeCall(part, job, &outcome)
			if part.Get("tool").Str == "skill" && strings.Contains(part.Get("state.error").Str, "ripgrep execution failed") {
				lacksRipgrep = true
			}
		case "step_finish":
			finished, outcome.Failure = part.Get("reason").Str != "tool-calls", nil
			outcome.Tokens += sum(part.Get("tokens"), "input", "output", "reasoning", "cache.read", "cache.write")
			outcome.Cost += part.Get("cost").Float()
		case "error":
			said := cmp.Or(event.Get("error.data.message").Str, event.Get("error.name").Str)
			outcome.Failure = reported(strings.TrimSpace(event.Get("error.data.statusCode").String() + " " + said))
		}
	}

	// It goes on without the skill, which would look like a miss.
	if lacksRipgrep {
		outcome.Failure = &Failure{Kind: Crash, Message: "it needs ripgrep to load a skill; put rg on PATH"}
	}

	// A model whose price it does not know costs 0.
	outcome.HasCost = outcome.Cost > 0
	outcome.Answer = strings.Join(answer, "\n")
	return outcome, finished
}

func readOpenCodeCall(part gjson.Result, job Job, outcome *Outcome) {
	tool, input := part.Get("tool").Str, part.Get("state.input")
	if tool == "bash" {
		outcome.Commands = append(outcome.Commands, input.Get("command").Str)
	}

	// A command that fails is "completed" too.
	if part.Get("state.status").Str != "completed" || part.Get("state.metadata.exit").Int() != 0 {
		return
	}
	switch tool {
	case "skill":
		outcome.noteLoaded(input.Get("name").Str)
	case "read":
		outcome.noteRead(input.Get("filePath").Str, job.Skills)
	case "bash":
		outcome.noteRead(input.Get("command").Str, job.Skills)
	}
}
