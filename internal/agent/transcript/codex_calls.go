package transcript

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

type codexCall struct {
	*Call
	id    string
	ended bool // by an event, which is more exact than the text of an output
}

func (r *codex) function(id, tool string, arguments gjson.Result) {
	if tool == "write_stdin" {
		// Polling a long command is part of that command.
		if c := r.running[arguments.Get("session_id").String()]; c != nil {
			r.remember(id, c)
			return
		}
	}

	c := callOf(tool, arguments)
	if c.Action == Run {
		c.Command = cmp.Or(c.Command, commandLine(arguments.Get("command")))
		c.Purpose = cmp.Or(c.Purpose, arguments.Get("justification").Str)
	}

	patch := cmp.Or(arguments.Get("input").Str, arguments.Get("patch").Str)
	if arguments.Get("command.0").Str == "apply_patch" {
		c.Command = "apply_patch\n" + arguments.Get("command.1").Str
	}
	if strings.HasPrefix(c.Command, "apply_patch") {
		c, patch = Call{Tool: "apply_patch", dir: c.dir}, c.Command
	}

	r.call(id, c, patch)
}

func (r *codex) call(id string, c Call, input string) *codexCall {
	if c.Tool == "apply_patch" {
		c.Action = Edit
		for _, path := range describePatch(&c, input) {
			r.skills.edited(path)
		}
	} else if c.Action == Other && c.Purpose == "" {
		c.Purpose = shortValue(input)
	}

	r.b.id, r.unpaired, r.interrupted = start(id, maxName), codexMessage{}, false
	r.latest = &codexCall{Call: r.b.call("", c), id: r.b.id}
	r.remember(id, r.latest)
	return r.latest
}

func (r *codex) remember(id string, c *codexCall) {
	if len(r.calls) >= maxWaiting {
		// Those still waiting stay, unless they fill half of the room.
		maps.DeleteFunc(r.calls, func(_ string, c *codexCall) bool { return c.Outcome != Unfinished })
		if len(r.calls) >= maxWaiting/2 {
			clear(r.calls)
		}
	}
	r.calls[start(id, maxName)] = c
}

// commandEnd takes the event for a finished command. It is the only trace of one
// that a script ran.
func (r *codex) commandEnd(id string, end gjson.Result) {
	if end.Get("source").Str == "user_shell" {
		return
	}

	command := commandLine(end.Get("command"))
	c := r.calls[id]
	if last := r.latest; c == nil && last != nil && !last.ended && last.Command == command {
		c = last
	}
	if c == nil {
		c = r.call(id, Call{Tool: "exec_command", Action: Run, Command: command}, "")
	}

	code := end.Get("exit_code")
	outcome := outcomeOfExit(int(code.Int()))
	switch status := end.Get("status").Str; {
	case status == "declined":
		outcome = Refused
	case status == "failed":
		outcome = Failed
	case code.Type != gjson.Number:
		return
	}

	c.ended = true
	r.settle(c, outcome, max(0, int(code.Int())), cmp.Or(end.Get("aggregated_output").Str, end.Get("stdout").Str+end.Get("stderr").Str))
}

func (r *codex) output(id, output string) {
	c := r.calls[id]
	hasResult := c != nil && c.ended && c.Output != ""
	if c == nil || hasResult {
		return
	}

	result := parseCodexOutput(output)
	switch {
	case c.ended:
		r.b.settle(c.Call, c.Outcome, c.ExitCode, result.body)
	case c.Action == Edit && !result.exited && hasAnyPrefix(output, "apply_patch ", "patch rejected:", "Failed ", "error", "Invalid patch"):
		r.settle(c, Failed, 0, output)
	case result.exited:
		r.settle(c, outcomeOfExit(result.code), result.code, c.Output+result.body)
	case result.session != "":
		if len(r.running) >= maxWaiting {
			clear(r.running)
		}
		r.running[start(result.session, maxName)] = c
		r.settle(c, Unfinished, 0, c.Output+result.body)
	case hasAnyPrefix(output, "exec command rejected by user", "patch rejected by user"),
		strings.HasPrefix(output, "exec_command failed") && strings.Contains(output, "rejected by user"):
		r.settle(c, Refused, 0, "")
	case strings.HasPrefix(output, "aborted"), strings.HasPrefix(output, "Wall time") && strings.Contains(output, "aborted by user"):
		r.settle(c, Unfinished, 0, "")
	case hasAnyPrefix(output, "apply_patch verification failed", "exec_command failed", "execution error", "failed ", "Script failed"):
		r.settle(c, Failed, 0, output)
	case c.Action == Run: // no word of how it ended
		r.settle(c, Unfinished, 0, output)
	default:
		r.settle(c, Succeeded, 0, output)
	}
}

func (r *codex) settle(c *codexCall, outcome Outcome, code int, output string) {
	r.b.settle(c.Call, outcome, code, output)
	r.interrupted = r.interrupted || outcome == Refused
	if outcome == Succeeded {
		r.b.id = c.id
		r.skills.observe(c.Call)
	}
}

type codexOutput struct {
	body    string
	exited  bool
	code    int
	session string // of a command that still runs
}

// parseCodexOutput looks for the exit code only in the header, since the body
// can quote one.
func parseCodexOutput(output string) codexOutput {
	if strings.HasPrefix(output, "{") && whole(strings.TrimSpace(output)) {
		if code := gjson.Get(output, "metadata.exit_code"); code.Exists() {
			return codexOutput{body: gjson.Get(output, "output").Str, exited: true, code: int(code.Int())}
		}
	}

	header, body, found := strings.Cut(output, "\nOutput:")
	if !found {
		return codexOutput{body: output}
	}

	result := codexOutput{body: strings.TrimPrefix(body, "\n")}
	for line := range strings.SplitSeq(header, "\n") {
		last := line[strings.LastIndexByte(line, ' ')+1:]
		if hasAnyPrefix(line, "Exit code: ", "Process exited with code ") {
			code, err := strconv.Atoi(last)
			result.code, result.exited = code, err == nil
		} else if strings.HasPrefix(line, "Process running with session ID ") {
			result.session = last
		}
	}
	return result
}

func outcomeOfExit(code int) Outcome {
	if code != 0 {
		return Failed
	}
	return Succeeded
}

// commandLine turns an argument list into what one would type.
func commandLine(command gjson.Result) string {
	if !command.IsArray() {
		return command.Str
	}

	arguments := command.Array()
	if n := len(arguments); n >= 3 && n <= 4 && slices.Contains([]string{"-c", "-lc", "-Command"}, arguments[n-2].Str) {
		if shell := strings.TrimSuffix(arguments[0].Str, ".exe"); strings.HasSuffix(shell, "sh") || strings.HasSuffix(shell, "powershell") {
			return arguments[n-1].Str
		}
	}

	words := make([]string, len(arguments))
	for i, argument := range arguments {
		words[i] = argument.Str
		if words[i] == "" || strings.ContainsAny(words[i], " \t\n'\"\\$`|&;<>()*?[]{}#~!") {
			words[i] = "'" + strings.ReplaceAll(words[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// describePatch gives c an apply_patch input and its first file,
// and returns every file that it changes.
func describePatch(c *Call, patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		if hasAnyPrefix(line, "*** Add File: ", "*** Update File: ", "*** Delete File: ") {
			_, path, _ := strings.Cut(line, ": ")
			paths = append(paths, strings.TrimSpace(path))
		}
	}

	if len(paths) > 0 {
		c.Path, c.input = paths[0], patch
	}
	return paths
}
