package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/fault"
)

type openAI struct {
	endpoint
	model string
}

func openOpenAI(model string, timeout time.Duration) (speaker, error) {
	base, key := os.Getenv("OPENAI_BASE_URL"), os.Getenv("OPENAI_API_KEY")
	if base+key == "" {
		return nil, fault.New("no_key", "OpenAI's API needs a key").WithHint("set OPENAI_API_KEY, or OPENAI_BASE_URL for a local server")
	}
	e, err := newEndpoint(strings.TrimSuffix(cmp.Or(base, "https://api.openai.com/v1"), "/")+"/chat/completions", "OPENAI_API_KEY", key, timeout)
	if err == nil && key != "" {
		e.header.Set("Authorization", "Bearer "+key)
	}
	return openAI{e, model}, err
}

type namedSchema struct {
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

type responseFormat struct {
	Type   string       `json:"type"`
	Schema *namedSchema `json:"json_schema,omitempty"`
}

// It sets no sampling value and no length, since some server refuses each.
type chatRequest struct {
	Model    string          `json:"model"`
	Messages []message       `json:"messages"`
	Format   *responseFormat `json:"response_format,omitempty"`
}

type chatReply struct {
	Choices []struct {
		Message      struct{ Content, Refusal string }
		FinishReason string `json:"finish_reason"`
	}
}

func (o openAI) reply(ctx context.Context, request Request) (said string, err error) {
	// The schema is always spelled out too: some servers accept the format and ignore it.
	messages := []message{{"system", request.withSchema()}, {"user", request.Prompt}}
	var reply chatReply
	formats := []*responseFormat{{"json_schema", &namedSchema{"answer", true, request.Schema}}, {Type: "json_object"}, nil}
	if request.Schema == nil {
		formats = formats[2:]
	}
	for _, format := range formats {
		if reply, err = post[chatReply](ctx, o.endpoint, chatRequest{o.model, messages, format}); !errors.Is(err, errRejected) {
			break
		}
	}
	switch {
	case err != nil:
		return "", err
	case len(reply.Choices) == 0:
		return "", unfinished("the reply is empty")
	case reply.Choices[0].Message.Refusal != "" || reply.Choices[0].FinishReason == "content_filter":
		return "", unfinished("it refused")
	case reply.Choices[0].FinishReason == "length":
		return "", unfinished("it was cut off")
	}
	return reply.Choices[0].Message.Content, nil
}
