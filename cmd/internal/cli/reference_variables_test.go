package cli

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

// variableMeanings is the reference's text for each environment variable. The
// names must be exactly those that the code reads.
var variableMeanings = map[string]string{
	"ANTHROPIC_API_KEY":               "The key for `--model anthropic` and `--tokenizer anthropic`.",
	"ANTHROPIC_AUTH_TOKEN":            "A token to use in place of that key.",
	"ANTHROPIC_BASE_URL":              "Another address for Anthropic's API.",
	"ANTHROPIC_MODEL":                 "The model, when `anthropic` is given with no name.",
	"BROWSER":                         "The program that `view` opens its page with.",
	"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "With `1`, `audit` does not count Claude Code's MEMORY.md.",
	"CLAUDE_CODE_MAX_RETRIES":         "How often Claude Code retries a request under `eval`; 2 if unset.",
	"CLAUDE_CODE_SESSION_ID":          "Set by Claude Code: the conversation that runs the command.",
	"CLAUDE_CONFIG_DIR":               "Claude Code's folder, in place of `~/.claude`.",
	"CLAUDE_PROJECT_DIR":              "Where `shelf mcp` looks for the project, without `-C`.",
	"CLAUDE_SECURESTORAGE_CONFIG_DIR": "Where Claude Code keeps its login. `eval` passes it on.",
	"CODEX_API_KEY":                   "The key for `eval --agent codex`, in place of a login.",
	"CODEX_HOME":                      "Codex's folder, in place of `~/.codex`.",
	"CODEX_THREAD_ID":                 "Set by Codex: the conversation that runs the command.",
	"COSIGN_PASSWORD":                 "The password of a signing key, without `SHELF_PASSWORD`.",
	"DISPLAY":                         "Without it or `WAYLAND_DISPLAY`, `view` starts no browser on Linux.",
	"DOCKER_CONFIG":                   "The folder of registry logins, in place of `~/.docker`.",
	"EDITOR":                          "The editor, without `VISUAL`.",
	"GEMINI_API_KEY":                  "The key for `eval --agent gemini`.",
	"GEMINI_CLI_HOME":                 "Gemini CLI's home folder, which holds its `.gemini` and `.agents`.",
	"GIT_ALLOW_PROTOCOL":              "Narrows the transports that git sources may use.",
	"GOOGLE_GENAI_USE_VERTEXAI":       "With `true`, `eval --agent gemini` uses Vertex AI in place of a key.",
	"NO_COLOR":                        "Any value turns colour off.",
	"OPENAI_API_KEY":                  "The key for `--model openai`.",
	"OPENAI_BASE_URL":                 "The address of a chat completions server, with its version segment.",
	"OPENCODE_CONFIG":                 "A file of OpenCode's settings, which `eval` reads.",
	"OPENCODE_CONFIG_CONTENT":         "Such settings as text.",
	"OPENCODE_CONFIG_DIR":             "A folder of such settings.",
	"PATH":                            "Where `eval` finds the agent. Folders inside the repository are passed over.",
	"SHELF_CA_FILE":                   "A PEM file of certificates to trust beside the system's.",
	"SHELF_HOME":                      "One folder for shelf's cache, data and global manifest.",
	"SHELF_HTTP_TIMEOUT":              "How long a request or git may stay silent, such as `5m`.",
	"SHELF_MIRROR":                    "`OLD=NEW`, with commas between pairs: read the source OLD, or `*` for all, from the registry or folder NEW.",
	"SHELF_MODEL_TIMEOUT":             "How long one question to a model may take.",
	"SHELF_MODEL_WINDOW":              "The model's window in tokens, without `--max-tokens`.",
	"SHELF_PASSWORD":                  "The password of a signing key.",
	"SHELF_REGISTRY":                  "The registry, when neither `--registry` nor `shelf.toml` names one.",
	"SHELF_URL_CREDENTIALS":           "Addresses with [credentials](installing.md#credentials), for archives and sites.",
	"SLASH_COMMAND_TOOL_CHAR_BUDGET":  "The size of Claude Code's listing, which `audit` follows.",
	"TERM":                            "`dumb` turns colour off.",
	"USER":                            "The author's name in history.",
	"USERNAME":                        "The author's name, without `USER`.",
	"VISUAL":                          "The editor for memories and proposals.",
	"WAYLAND_DISPLAY":                 "As `DISPLAY`.",
	"XDG_CACHE_HOME":                  "Holds shelf's cache on Linux, and OpenCode's.",
	"XDG_CONFIG_HOME":                 "Holds the global manifest on Linux, and the folders of OpenCode and Goose.",
	"XDG_DATA_HOME":                   "Holds shelf's data folder, and OpenCode's.",
	"XDG_STATE_HOME":                  "Holds OpenCode's state. `eval` passes it on.",
}

// Some variables are read through a table, so any string that looks like a
// variable counts. The exceptions are the registry API's error codes, and the
// variables that shelf only keeps from git or an agent.
var (
	looksLikeVariable = regexp.MustCompile(`^[A-Z]+(_[A-Z0-9]+)+$`)
	notVariable       = regexp.MustCompile(`^(NOT_ALLOWED|TAG_IMMUTABLE|TOO_LARGE|CLAUDE_CODE_ENTRYPOINT|CLAUDE_CODE_SSE_PORT|CLAUDE_ENV_FILE|GIT_.*)$`)
)

// These folders serve tests, or look for variables in the text of skills.
var readsNoVariables = []string{"testenv", "testdata", "outside", "scan"}

// variablesPart lists the environment variables that the code reads.
func variablesPart(t *testing.T) string {
	names := variablesInCode(t)
	described := slices.Collect(maps.Keys(variableMeanings))
	require.ElementsMatch(t, names, described, "variableMeanings (list B) must describe what the code reads (list A)")

	var page strings.Builder
	page.WriteString("| Variable | Meaning |\n|---|---|\n")
	for _, name := range names {
		fmt.Fprintf(&page, "| `%s` | %s |\n", name, variableMeanings[name])
	}
	return page.String()
}

func variablesInCode(t *testing.T) []string {
	var names []string
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if slices.Contains(readsNoVariables, entry.Name()) {
			return filepath.SkipDir
		}
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return nil
		}

		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}

		for node := range ast.Preorder(file) {
			if name := variableName(node); name != "" {
				names = append(names, name)
			}
		}
		return nil
	}

	for _, folder := range []string{"cmd", "skill", "index", "registry", "resolver", "internal"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(testenv.Repository(), folder), visit))
	}

	slices.Sort(names)
	return slices.Compact(names)
}

// variableName returns the variable that node reads or names, or "".
func variableName(node ast.Node) string {
	if call, ok := node.(*ast.CallExpr); ok {
		function, ok := call.Fun.(*ast.SelectorExpr)
		reads := ok && (function.Sel.Name == "Getenv" || function.Sel.Name == "LookupEnv")
		if reads {
			return stringValue(call.Args[0])
		}
	}

	value := stringValue(node)
	if looksLikeVariable.MatchString(value) && !notVariable.MatchString(value) {
		return value
	}
	return ""
}
