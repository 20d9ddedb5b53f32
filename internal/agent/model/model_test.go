package model

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/testenv"
)

type turn struct {
	status int
	body   string
}

// A script plays turns from a local server, and records what shelf did.
type script struct {
	model  Model
	header http.Header // of every reply

	mutex           sync.Mutex
	requests, notes []string
	waits           []time.Duration
}

func play(t *testing.T, spec string, turns ...turn) *script {
	s := &script{header: http.Header{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if len(turns) == 0 {
			<-r.Context().Done()
			return
		}

		s.mutex.Lock()
		defer s.mutex.Unlock()
		next := turns[min(len(s.requests), len(turns)-1)] // the last one repeats
		s.requests = append(s.requests, r.URL.Path+" "+string(body))
		maps.Copy(w.Header(), s.header)
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.body)
	}))

	t.Cleanup(server.Close)
	for name, value := range map[string]string{"ANTHROPIC_BASE_URL": server.URL, "OPENAI_BASE_URL": server.URL + "/v4", "ANTHROPIC_API_KEY": "k3y", "OPENAI_API_KEY": "k3y"} {
		t.Setenv(name, value)
	}

	realSleep := sleep
	t.Cleanup(func() { sleep = realSleep })
	sleep = func(_ context.Context, wait time.Duration) error {
		s.waits = append(s.waits, wait)
		return nil
	}

	var err error
	s.model, err = Open(spec)
	require.NoError(t, err)
	return s
}

func (s *script) write(t *testing.T, prompt string) (string, error) {
	return s.model.Write(t.Context(), Request{System: "s", Prompt: prompt, Notify: func(note string) { s.notes = append(s.notes, note) }})
}

func ask(t *testing.T, spec string, turns ...turn) (answer string, requests []string, err error) {
	s := play(t, spec, turns...)
	data, err := s.model.Ask(t.Context(), Request{System: "s", Prompt: "the prompt", Schema: json.RawMessage(`{"type":"object"}`)})
	return string(data), s.requests, err
}

// done is a whole answer in the shapes of both APIs.
var done = turn{200, `{"content":[{"type":"text","text":"done"}],"choices":[{"message":{"content":"done"}}]}`}

func refusal(status int, message string) turn {
	return turn{status, fmt.Sprintf(`{"error":{"message":%q}}`, message)}
}

func TestOpenAIRetriesAndFallsBackToPlainJSON(t *testing.T) {
	answer, requests, err := ask(t, "openai:qwen3:8b", turn{429, ""}, turn{400, "no json_schema"}, turn{400, "no json_object"},
		turn{200, `{"choices":[{"message":{"content":"<think>{}</think>Here: {\"a\":1}"}}]}`})
	require.NoError(t, err)
	assert.JSONEq(t, `{"a":1}`, answer)
	assert.Contains(t, requests[1], `/v4/chat/completions {"model":"qwen3:8b"`)
	assert.Contains(t, requests[1], `"json_schema"`)
	assert.Contains(t, requests[2], `"json_object"`)
	assert.NotContains(t, requests[3], "response_format")
}

func TestAnthropicFallsBackAndAsksAgain(t *testing.T) {
	answer, requests, err := ask(t, "anthropic:m", turn{400, ""}, turn{200, `{"content":[{"type":"text","text":"Sure."}]}`},
		turn{200, `{"content":[{"type":"text","text":"{\"a\":1}"}]}`})
	require.NoError(t, err)
	assert.JSONEq(t, `{"a":1}`, answer)
	assert.Contains(t, requests[0], "output_config")
	assert.NotContains(t, requests[1], "output_config")
}

func TestFailuresNameTheirCause(t *testing.T) {
	for want, reply := range map[string]turn{
		"it refused": {200, `{"stop_reason":"refusal"}`}, "cut off": {200, `{"stop_reason":"max_tokens"}`},
		"401: bad [key]": {401, `{"error":{"message":"bad k3y"}}`},
	} {
		_, _, err := ask(t, "anthropic:m", reply)
		assert.ErrorContains(t, err, want)
	}

	t.Setenv("SHELF_MODEL_TIMEOUT", "50ms")
	_, _, err := ask(t, "openai:m")
	assert.ErrorContains(t, err, "no answer within 50ms")
}

func TestProgramsGetThePromptOnStdin(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}

	dir := t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{
		"claude": "#!/bin/sh\nprintf '{\"subtype\":\"success\",\"structured_output\":{\"got\":\"%s %s\"}}' \"$2\" \"$(tail -n 1)\"\n",
		"codex":  "#!/bin/sh\ntest -s schema.json && printf '{\"got\":\"%s %s\"}' \"$1\" \"$(tail -n 1)\" >answer.json\n",
	})

	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	for spec, want := range map[string]string{"claude": "--safe-mode the prompt", "codex": "exec the prompt"} {
		answer, _, err := ask(t, spec)
		require.NoError(t, err)
		assert.JSONEq(t, `{"got":"`+want+`"}`, answer)
	}
}

func TestAPieceOfABrokenObjectIsNoAnswer(t *testing.T) {
	_, ok := ExtractJSON(`{"steps": [{"a": 1}, {"b"`)
	assert.False(t, ok)
}

func TestWriteLeavesOutThinkingAndTheSchema(t *testing.T) {
	for reply, want := range map[string]string{
		"<think>hm</think>\n\n# Skill\n": "# Skill\n",
		"hm\n</think>\n# Skill":          "# Skill",
		"```\n</think>\n```":             "```\n</think>\n```",
		"Strip <think>\n</think> tags.":  "Strip <think>\n</think> tags.",
		"<think>never closed":            "",
	} {
		s := play(t, "openai:m", turn{200, fmt.Sprintf(`{"choices":[{"message":{"content":%q}}]}`, reply)})
		got, err := s.write(t, "p")
		assert.Equal(t, want, got)
		assert.Equal(t, want == "", err != nil, reply)
		assert.NotContains(t, strings.ToLower(s.requests[0]), "json")
	}
}

func TestASlowAnswerOutlastsTheIdleLimit(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(100 * time.Millisecond)
		_, _ = io.WriteString(w, done.body)
	}))
	defer server.Close()
	t.Setenv("OPENAI_BASE_URL", server.URL)
	t.Setenv("SHELF_HTTP_TIMEOUT", "10ms")

	m, err := Open("openai:m")
	require.NoError(t, err)
	_, err = m.Write(t.Context(), Request{})
	assert.NoError(t, err)
}

func TestProgramsWriteAndNameTheCauseOfAFailure(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}

	dir := t.TempDir()
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("CLAUDECODE", "1")
	run := func(name, body string) (string, error) {
		testenv.WriteFiles(t, dir, map[string]string{name: "#!/bin/sh\ncase \"$*\" in *schema*) exit 2; esac\n" + body})
		return play(t, name).write(t, "ERROR: the context window is small")
	}

	got, err := run("claude", `printf '{"result":"%s%s"}' "$(cat system.txt)" "$CLAUDECODE"`)
	require.NoError(t, err)
	assert.Equal(t, "s", got)

	got, err = run("codex", `printf text >answer.json`)
	require.NoError(t, err)
	assert.Equal(t, "text", got)

	_, err = run("claude", `echo '{"is_error":true,"api_error_status":400,"result":"Prompt is too long"}'; exit 1`)
	assert.ErrorAs(t, err, new(*WindowError))
	_, err = run("codex", `echo "ERROR: Codex ran out of room in the model's context window." >&2; exit 1`)
	assert.ErrorAs(t, err, new(*WindowError))

	_, err = run("claude", `echo '{"is_error":true,"api_error_status":529,"result":"API Error"}'; exit 1`)
	assert.Contains(t, fault.Hint(err), "overloaded")
	_, err = run("codex", `cat >&2; exit 1`)
	assert.Contains(t, fault.Hint(err), "logged in", "the echo of the prompt is no cause")
}
