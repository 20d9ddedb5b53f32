package model

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

type turn struct {
	status int
	body   string
}

// ask plays turns from a local server, and returns the requests that it got.
func ask(t *testing.T, spec string, turns ...turn) (answer string, requests []string, err error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if len(requests) == len(turns) {
			<-r.Context().Done()
			return
		}
		next := turns[len(requests)]
		requests = append(requests, r.URL.Path+" "+string(body))
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.body)
	}))
	for name, value := range map[string]string{"ANTHROPIC_BASE_URL": server.URL, "OPENAI_BASE_URL": server.URL + "/v4", "ANTHROPIC_API_KEY": "k3y", "OPENAI_API_KEY": "k3y"} {
		t.Setenv(name, value)
	}
	m, err := Open(spec)
	require.NoError(t, err)
	data, err := m.Ask(t.Context(), Request{System: "s", Prompt: "the prompt", Schema: json.RawMessage(`{"type":"object"}`)})
	server.Close()
	return string(data), requests, err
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
