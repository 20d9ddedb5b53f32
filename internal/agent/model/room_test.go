package model

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheRoomForAnAnswerFollowsTheModel(t *testing.T) {
	thought := turn{200, `{"stop_reason":"max_tokens","content":[{"type":"thinking"}]}`}
	cut := func(usage string) turn {
		return turn{200, `{"choices":[{"finish_reason":"length"}],"usage":` + usage + `}`}
	}
	lowCap := refusal(400, "max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens for m-20250219")

	for _, c := range []struct {
		spec           string
		turns          []turn
		rooms, failure string
	}{
		{"anthropic:m", []turn{thought, done}, "32000 128000", ""},
		{"anthropic:m", []turn{thought}, "32000 128000", "cut off"},
		{"anthropic:m", []turn{lowCap, done}, "32000 8192", ""},
		{"anthropic:m", []turn{lowCap, thought}, "32000 8192", "cut off"},
		{"anthropic:m", []turn{refusal(400, "input length and `max_tokens` exceed context limit: 180000 + 32000 > 200000"), done}, "32000 16000", ""},
		{"anthropic:m", []turn{refusal(400, "bad max_tokens")}, "32000 16000 8000 4000 2000", "bad max_tokens"},
		{"anthropic:m", []turn{{200, `{"stop_reason":"model_context_window_exceeded"}`}}, "32000", "does not fit"},
		{"openai:m", []turn{cut("null"), refusal(400, "the valid range of max_tokens is [1, 8192]"), done}, "32000 8192", ""},
		{"openai:m", []turn{cut("null"), refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens'."), done}, "32000 32000", ""},
		{"openai:m", []turn{cut(`{"prompt_tokens":90,"completion_tokens":4096}`)}, "32000", "cut off"},
		{"openai:m", []turn{cut(`{"prompt_tokens":3000,"completion_tokens":1096}`)}, "", "does not fit"},
	} {
		s := play(t, c.spec, c.turns...)
		_, err := s.write(t, "p")
		if c.failure == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.failure)
		}

		rooms := regexp.MustCompile(`\d{4,}`).FindAllString(strings.Join(s.requests, ""), -1)
		assert.Equal(t, c.rooms, strings.Join(rooms, " "), c.turns)
	}
}
