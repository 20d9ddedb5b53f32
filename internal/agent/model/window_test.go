package model

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// prose has 14,000 words.
var prose = strings.Repeat("Please send the weekly report before Friday. ", 2000)

func TestWindowComesFromTheFlagOrTheEnvironment(t *testing.T) {
	for _, c := range []struct {
		flag int
		env  string
		want int // 0 for a usage error
	}{{0, "", DefaultWindow}, {0, "4096", 4096}, {8000, "4096", 8000}, {2047, "", 0}, {0, "100", 0}, {0, "big", 0}} {
		t.Setenv("SHELF_MODEL_WINDOW", c.env)
		got, err := Window(c.flag)
		assert.Equal(t, c.want, got)
		if c.want == 0 {
			assert.Equal(t, fault.StatusUsage, fault.Status(err))
		}
	}
}

func TestSilentTruncationIsNoticed(t *testing.T) {
	chinese := strings.Repeat("请在周五之前发送每周报告。", 1000)
	for _, c := range []struct {
		spec, prompt, usage string
		window              int // 0 if the prompt was read whole
	}{
		{"openai:m", prose, `{"prompt_tokens":2050}`, 4096},
		{"openai:m", prose, `{"prompt_tokens":4096}`, 4096},
		{"openai:m", prose, `{"prompt_tokens":6000}`, 6000},
		{"openai:m", chinese, `{"prompt_tokens":2050}`, 4096},
		{"anthropic:m", prose, `{"input_tokens":2050}`, 4096},
		{"openai:m", prose, `null`, 0},
		{"openai:m", prose, `{"prompt_tokens":0}`, 0},
		{"openai:m", prose, `{"prompt_tokens":14000}`, 0},
		{"openai:m", chinese, `{"prompt_tokens":6500}`, 0},
		{"openai:m", strings.Repeat("-", 90000), `{"prompt_tokens":1500}`, 0},
		{"openai:m", prose, `{"prompt_tokens":2050,"prompt_tokens_details":{"cached_tokens":14000}}`, 0},
		{"anthropic:m", prose, `{"input_tokens":2050,"cache_read_input_tokens":9000,"cache_creation_input_tokens":5000}`, 0},
	} {
		_, err := play(t, c.spec, turn{200, `{"usage":` + c.usage + "," + done.body[1:]}).write(t, c.prompt)
		if c.window == 0 {
			assert.NoError(t, err, c.usage)
		} else {
			assert.Equal(t, &WindowError{c.window}, err, c.usage)
		}
	}
}

func TestARefusalAsTooLongGivesASmallerWindow(t *testing.T) {
	sent := Estimate("s\n" + prose)
	for reply, window := range map[turn]int{
		refusal(400, "prompt is too long: 21000 tokens > 16000 maximum"):                                      16000,
		refusal(400, "prompt is too long: 210000 tokens > 200000 maximum"):                                    sent * 2 / 3,
		refusal(400, "This model's maximum context length is 8192 tokens. Your messages have 16000."):         8192,
		refusal(400, "request (16000 tokens) exceeds the available context size (4096 tokens)"):               4096,
		refusal(400, "Your input exceeds the context window of this model."):                                  sent / 2,
		refusal(429, "Request too large for m on tokens per min (TPM): Limit 6000, Requested 16000."):         6000,
		{400, `{"error":{"code":400,"message":"exceeds the available context size","n_ctx":4096}}`}:           4096,
		{400, `{"message":"maximum context length is 8192 tokens (16000 in messages, 9 in the completion)"}`}: 8192,
		{413, "<html>"}: sent / 2,
	} {
		for _, spec := range []string{"openai:m", "anthropic:m"} {
			s := play(t, spec, reply)
			_, err := s.write(t, prose)
			assert.Equal(t, &WindowError{window}, err, reply.body)
			assert.Len(t, s.requests, 1)
		}
	}
}

func TestFitShrinksTheWindowAndSaysSo(t *testing.T) {
	var windows []int
	var notes []string
	err := Fit(DefaultWindow, func(note string) { notes = append(notes, note) }, func(window int) error {
		windows = append(windows, window)
		if window > 4096 {
			return fmt.Errorf("part 2: %w", &WindowError{4096})
		}
		return nil
	})

	require.NoError(t, err)
	assert.Equal(t, []int{DefaultWindow, 4096}, windows)
	require.Len(t, notes, 1)
	assert.Regexp(t, "truncated.*4096.*SHELF_MODEL_WINDOW", notes[0])

	err = Fit(DefaultWindow, nil, func(int) error { return &WindowError{100} })
	assert.ErrorContains(t, err, "2048 tokens")
	assert.Contains(t, fault.Hint(err), "OLLAMA_CONTEXT_LENGTH")
}
