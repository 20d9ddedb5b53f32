package transcript

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func quoted(s string) string {
	data, _ := json.Marshal(s) // a string always encodes
	return string(data)
}

// claudeCall is a call and its result, in the folder /p.
func claudeCall(tool, input, result, details string) string {
	return `{"type":"assistant","cwd":"/p","message":{"content":[{"type":"tool_use","id":"t","name":"` + tool + `","input":` + input + "}]}}\n" +
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t",` + result + `}]},"toolUseResult":{` + details + "}}\n"
}

const succeeded = `"content":"ok"`

func claudeWrite(path, content string) string {
	return claudeCall("Write", `{"file_path":"`+path+`","content":`+quoted(content)+`}`, succeeded, "")
}

func claudeEdit(old, replacement, result, details string) string {
	return claudeCall("Edit", `{"file_path":"/p/a.md","old_string":"`+old+`","new_string":"`+replacement+`"}`, result, details)
}

func claudeBash(command, result string) string {
	return claudeCall("Bash", `{"command":`+quoted(command)+`}`, result, "")
}

func codexCallOf(tool, input, output string) string {
	return `{"type":"turn_context","payload":{"cwd":"/p"}}` + "\n" +
		`{"type":"response_item","payload":{"type":"function_call","call_id":"c","name":"` + tool + `","arguments":` + quoted(input) + "}}\n" +
		`{"type":"response_item","payload":{"type":"function_call_output","call_id":"c","output":` + quoted(output) + "}}\n"
}

func codexPatch(body string) string {
	return codexCallOf("apply_patch", `{"input":`+quoted("*** Begin Patch\n"+body+"*** End Patch\n")+`}`, "Success.")
}

func TestFilesAsTheyFinallyStood(t *testing.T) {
	const exit1 = `"is_error":true,"content":"Exit code 1"`

	first := claudeWrite("/p/a.md", "| a | a |\n")
	shell := func(command string) string { return first + claudeBash(command, succeeded) }
	canvas := func(id, parent, tool, input string) string {
		return fmt.Sprintf(`%q:{"parent":%q,"message":{"author":{"role":"assistant"},"recipient":"canmore.%s_textdoc",`+
			`"content":{"content_type":"code","text":%s}}}`, id, parent, tool, quoted(input))
	}

	for name, tc := range map[string]struct{ input, want string }{
		"edit":        {first + claudeEdit("a", "b", succeeded, ""), "/p/a.md new whole: | b | a |\n"},
		"failed edit": {first + claudeEdit("a", "b", exit1, ""), "/p/a.md new whole: | a | a |\n"},
		"refused":     {claudeEdit("a", "b", `"is_error":true,"content":"The user doesn't want to proceed"`, ""), ""},
		"misfit":      {first + claudeEdit("x", "y", succeeded, ""), "/p/a.md new part: | a | a |\n" + Gap + "y"},
		"several edits": {
			first + claudeCall("MultiEdit", `{"file_path":"a.md","edits":[{"old_string":"a","new_string":"b","replace_all":true},{"old_string":"b","new_string":"c"}]}`, succeeded, ""),
			"/p/a.md new whole: | c | b |\n",
		},
		"unknown file": {claudeEdit("a", "bb", succeeded, "") + claudeEdit("x", "y", succeeded, ""), "/p/a.md old part: bb" + Gap + "y"},
		"original":     {claudeEdit(`a\nb`, `c\nd`, succeeded, `"originalFile":"a\r\nb\r\n"`), "/p/a.md old whole: c\r\nd\r\n"},
		"read whole": {
			claudeCall("Read", `{"file_path":"/p/a.md"}`, `"content":"     1→a\n     2→\tb\n     3→"`, "") + claudeEdit("a", "c", succeeded, ""),
			"/p/a.md old whole: c\n\tb\n",
		},
		"read in part": {
			claudeCall("Read", `{"file_path":"/p/a.md","limit":1}`, `"content":"1\ta"`, "") + claudeEdit("a", "c", succeeded, ""), "/p/a.md old part: c",
		},
		"rewound": {
			first + claudeLine("assistant", "1", "", `"done"`) + claudeLine("user", "2", "1", `"b"`) + claudeEdit("a", "b", succeeded, "") + claudeLine("user", "3", "1", `"stop"`),
			"/p/a.md new whole: | a | a |\n",
		},
		"heredoc":        {claudeBash("cd d && cat > f <<'EOF'\n\t$x \\\n\\$ é\r\n\nEOF\necho hi >> f", succeeded), "/p/d/f new whole: \t$x \\\n\\$ é\r\n\nhi\n"},
		"tee":            {claudeBash("cat <<-EOF | tee f >/dev/null\n\t\\$a\n\tEOF\nprintf '%s\\n' b c | tee -a f", succeeded), "/p/f new whole: $a\nb\nc\n"},
		"expansion":      {claudeBash("cat > f <<EOF\nhi $USER\nEOF", succeeded), "/p/f new part: hi $USER\n"},
		"then it fails":  {claudeBash("cat > f <<EOF\nx\nEOF\nsh f", exit1), "/p/f new whole: x\n"},
		"write fails":    {claudeBash("cat > f <<EOF\nx\nEOF", exit1), ""},
		"not reached":    {claudeBash("make && echo x > f && sh f", exit1), ""},
		"no folder":      {claudeBash("echo x > d/f; ls", `"content":"bash: d/f: No such file or directory"`), ""},
		"sed":            {shell("sed -i.bak s/a/b/ *.md"), "/p/a.md new part: | a | a |\n"},
		"generated":      {shell("date > a.md"), "/p/a.md new part: | a | a |\n"},
		"other language": {shell("black ."), "/p/a.md new whole: | a | a |\n"},
		"merge":          {claudeEdit("a", "b", succeeded, `"originalFile":"a k"`) + claudeBash("git merge main", succeeded), "/p/a.md old part: b"},
		"grep":           {shell("grep -i a a.md > hits"), "/p/a.md new whole: | a | a |\n"},
		"move":           {shell("cp a.md b.md && mv a.md out/"), "/p/b.md new whole: | a | a |\n/p/out/a.md new whole: | a | a |\n"},
		"remove":         {claudeWrite("/p/d/x", "x") + claudeBash("rm -rf d", succeeded), ""},
		"patch": {
			codexPatch("*** Add File: a\n+one\n+x\n+two\n+x\n*** Add File: gone\n+x\n") +
				codexPatch("*** Update File: a\n*** Move to: b\n@@ two\n-x\n+y\n*** Delete File: gone\n*** Update File: c\n@@\n k\n+z\n"),
			"/p/b new whole: one\nx\ntwo\ny\n/p/c old part: z\n",
		},
		"patch after cat": {
			codexCallOf("exec_command", `{"cmd":"sed -n '1,200p' a"}`, "Process exited with code 0\nOutput:\nk\nx\n") + codexPatch("*** Update File: a\n@@\n k\n-x\n+y\n"),
			"/p/a old whole: k\ny\n",
		},
		"gemini": {
			`{"sessionId":"s","projectHash":"h","messages":[{"id":"1","type":"gemini","toolCalls":[{"name":"replace","status":"success",` +
				`"args":{"file_path":"a","old_string":"x","new_string":"y"},"resultDisplay":{"originalContent":"k x"}}]}]}`,
			"a old whole: k y",
		},
		"opencode": {
			`{"info":{"directory":"C:\\p"},"messages":[{"info":{"role":"assistant"},"parts":[` +
				`{"type":"tool","tool":"read","state":{"status":"completed","input":{"filePath":"a"},"output":"<content>\n1: k x\n\n(End of file - total 1 lines)"}},` +
				`{"type":"tool","tool":"edit","state":{"status":"completed","input":{"filePath":"C:\\p\\a","oldString":"x","newString":"y"}}}]}]}`,
			"C:/p/a old whole: k y\n",
		},
		"cursor": {`{"role":"assistant","message":{"content":[{"type":"tool_use","name":"Write","input":{"path":"/a","contents":"x"}}]}}`, "/a new whole: x"},
		"artifact": {
			`{"chat_messages":[{"sender":"assistant","content":[` +
				`{"type":"tool_use","name":"artifacts","input":{"id":"memo","command":"create","type":"text/markdown","content":"k x"}},` +
				`{"type":"tool_use","name":"artifacts","input":{"id":"memo","command":"update","old_str":"x","new_str":"y"}}]}]}`,
			"memo.md new whole: k y",
		},
		"canvas": {
			`{"current_node":"2","mapping":{` + canvas("1", "", "create", `{"name":"memo","type":"document","content":"k 5"}`) + "," +
				canvas("2", "1", "update", `{"updates":[{"pattern":"(\\d)","replacement":"$\\1"}]}`) + "}}",
			"memo.md new whole: k $5",
		},
	} {
		var got strings.Builder
		for _, f := range readSole(t, tc.input).WrittenFiles() {
			age := map[bool]string{true: "new", false: "old"}[f.Created]
			extent := map[bool]string{true: "whole", false: "part"}[f.Whole]
			fmt.Fprintf(&got, "%s %s %s: %s", f.Path, age, extent, f.Content)
		}
		assert.Equal(t, tc.want, got.String(), name)
	}
}

func TestWhatIsOverALimitIsNamed(t *testing.T) {
	long := strings.Repeat("x", maxWords)
	c := readSole(t, claudeLine("user", "1", "", quoted(long))+claudeWrite("/p/a", long))
	assert.Len(t, c.Events[0].Text, maxWords)
	assert.True(t, c.WrittenFiles()[0].Whole)
	assert.Empty(t, c.Skipped())

	c = readSole(t, claudeLine("user", "1", "", quoted(long+"x"))+claudeWrite("/p/a", long+"x"))
	files := c.WrittenFiles()
	require.Len(t, files, 1)
	assert.False(t, files[0].Whole)
	assert.LessOrEqual(t, len(files[0].Content), maxFile)
	assert.Regexp(t, "text over 1 MiB at line 1; .*1 MiB a file.* at line 2", c.Skipped())
}
