package transcript

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

func agentUses(uses []Use) (lines []string) {
	for _, u := range uses {
		if u.ByUser {
			u.Skill += " by user"
		}
		if u.Inferred {
			u.Skill += " inferred"
		}
		lines = append(lines, u.Skill)
	}
	return lines
}

func TestOtherAgentsSamples(t *testing.T) {
	geminiEvents := []string{
		"user: Build @README.md", "agent: Building.", " -> ok 0 Body", "make docs -> failed 2 no rule",
		"cat log -> ok 0 log\nExit Code: 9\nend", "make deploy -> refused 0 ", "user! Never deploy.",
	}
	for _, tt := range []struct {
		file, format           string
		events, uses, commands []string
		requests, unknown      int
	}{
		{"codex.jsonl", "codex", []string{
			"user: Build the docs with $docs and $spell", "agent: Building.",
			"cat .agents/skills/docs/SKILL.md .agents/skills/links/SKILL.md -> ok 0 Body",
			"make docs -> failed 2 no rule", "make site -> ok 0 started\nProcess exited with code 9", "make deploy -> refused 0 ", "user! Never deploy.",
		}, []string{"docs by user", "links inferred"}, []string{"spell by user"}, 2, 1},
		{"codex-scripted.jsonl", "codex", []string{
			"user: Fix the docs skill", "cat skills/docs/SKILL.md -> ok 0 Body", "skills/docs/SKILL.md -> ok 0 Success.",
			" -> ok 0 Script completed", "make docs -> failed 3 no rule", "cat skills/gone/SKILL.md -> failed 1 no such file",
		}, nil, nil, 1, 0},
		{"gemini.json", "gemini", geminiEvents, []string{"docs"}, nil, 2, 0},
		{"gemini.jsonl", "gemini", geminiEvents, []string{"docs"}, nil, 2, 0},
		{"opencode.json", "opencode", []string{
			"user: Build the docs", " -> ok 0 Body", "make docs -> failed 2 no rule", "make serve -> unfinished 0 ",
			"make deploy -> refused 0 ", "user! Never deploy.",
		}, []string{"docs"}, nil, 2, 0},
		{"cursor.jsonl", "cursor", []string{
			"user: Build the docs", "agent: Building.", ".cursor/skills/docs/SKILL.md -> unfinished 0 ",
			".cursor/skills/links/SKILL.md -> unfinished 0 ", "make docs -> unfinished 0 ",
		}, []string{"docs inferred"}, nil, 1, 0},
		{"claude-ai.json", "claude-ai", []string{
			"user: Build the docs", "/mnt/skills/user/docs/SKILL.md -> ok 0 Body", "make docs -> failed 0 no rule", "agent: It failed.",
		}, []string{"docs inferred"}, nil, 1, 0},
	} {
		t.Run(tt.file, func(t *testing.T) {
			saved := sampleText(t, tt.file)
			for _, input := range []string{saved, "\ufeff" + strings.ReplaceAll(saved, "\n", "\r\n"), asUTF16(saved)} {
				c := readSole(t, input)
				assert.Equal(t, tt.format, c.Format)
				assert.Equal(t, tt.events, sketch(c))
				assert.Equal(t, tt.uses, agentUses(c.Uses))
				assert.Equal(t, tt.commands, agentUses(c.Commands))
				assert.Equal(t, tt.requests, c.Requests)
				assert.Equal(t, tt.unknown, c.Unknown)
			}
		})
	}
}

func TestASubAgentsPromptIsNotThePersons(t *testing.T) {
	for file, edit := range map[string][2]string{
		"codex.jsonl":   {`"id":"s1"`, `"id":"s1","source":{"subagent":"review"}`},
		"gemini.jsonl":  {`"sessionId"`, `"kind":"subagent","sessionId"`},
		"opencode.json": {`"directory"`, `"parentID":"s0","directory"`},
	} {
		c := readSole(t, strings.Replace(sampleText(t, file), edit[0], edit[1], 1))
		assert.NotEmpty(t, c.Uses, file)
		for _, e := range c.Events {
			assert.NotEqual(t, User, e.Kind, file)
		}
	}
}

func TestGeminiReplacesItsHistoryAndRewindsInsideIt(t *testing.T) {
	c := readSole(t, sampleText(t, "gemini.jsonl")+
		`{"$set":{"messages":[{"id":"a","type":"user","content":"one"},{"id":"b","type":"user","content":"two"}]}}`+"\n"+
		`{"$rewindTo":"b"}`+"\n")
	require.Len(t, c.Events, 1)
	assert.Equal(t, "one", c.Events[0].Text)
	assert.Equal(t, []string{"docs"}, agentUses(c.Uses))
}

func TestPublicCodexRolloutsHoldEachPromptAndCallOnce(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Data(t, "transcripts"), "codex", "*.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		raw, err := os.ReadFile(file)
		require.NoError(t, err)
		rows := func(kind string) int { return strings.Count(string(raw), `"payload":{"type":"`+kind+`"`) }
		c := readSole(t, string(raw))
		kinds := map[Kind]int{}
		for _, e := range c.Events {
			kinds[e.Kind]++
		}

		answered := strings.Count(string(raw), `"name":"request_user_input"`)
		assert.Equal(t, rows("user_message")+answered, kinds[User], file)
		assert.Equal(t, rows("function_call")+rows("custom_tool_call")+rows("web_search_call")-answered, kinds[Tool], file)
		assert.Zero(t, c.Unknown, file)
	}
}

func TestCursorsTextFormKeepsOutputApartFromProse(t *testing.T) {
	c := readSole(t, "user:\n<user_query>\nBuild the docs\n</user_query>\n\nassistant:\n[Thinking] Try make.\nBuilding.\n"+
		"[Tool call] Shell\n  command: make docs\n[Tool result]\n  no rule\n\nIt failed.\n")
	assert.Equal(t, []string{"user: Build the docs", "agent: Building.", "make docs -> unfinished 0 no rule", "agent: It failed."}, sketch(c))
	assert.Equal(t, 9, c.Events[2].Line)
}
