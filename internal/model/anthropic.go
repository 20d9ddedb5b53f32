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

type anthropic struct {
	endpoint
	model string
}

func anthropicEndpoint(route string, timeout time.Duration) (endpoint, error) {
	base, key, token := os.Getenv("ANTHROPIC_BASE_URL"), os.Getenv("ANTHROPIC_API_KEY"), os.Getenv("ANTHROPIC_AUTH_TOKEN")
	if base+key+token == "" {
		return endpoint{}, fault.New("no_key", "Anthropic's API needs a key").WithHint("set ANTHROPIC_API_KEY")
	}
	base = strings.TrimSuffix(strings.TrimSuffix(cmp.Or(base, "https://api.anthropic.com"), "/"), "/v1")
	e, err := newEndpoint(base+route, "ANTHROPIC_API_KEY", cmp.Or(key, token), timeout)
	if err != nil {
		return e, err
	}
	e.header.Set("Anthropic-Version", "2023-06-01")
	if key != "" {
		e.header.Set("X-Api-Key", key)
	} else if token != "" {
		e.header.Set("Authorization", "Bearer "+token)
	}
	return e, nil
}

func openAnthropic(model string, timeout time.Duration) (speaker, error) {
	e, err := anthropicEndpoint("/v1/messages", timeout)
	return anthropic{e, model}, err
}

type anthropicRequest struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens,omitempty"`
	System    string    `json:"system,omitempty"`
	Messages  []message `json:"messages"`
	Output    struct {
		Format struct {
			Type   string          `json:"type"`
			Schema json.RawMessage `json:"schema"`
		} `json:"format"`
	} `json:"output_config,omitzero"`
}

type anthropicReply struct {
	Content    []struct{ Type, Text string }
	StopReason string `json:"stop_reason"`
}

func (a anthropic) reply(ctx context.Context, request Request) (string, error) {
	plain := anthropicRequest{Model: a.model, MaxTokens: 8192, System: request.withSchema(), Messages: []message{{"user", request.Prompt}}}
	strict := plain
	if request.Schema != nil {
		strict.Output.Format.Type, strict.Output.Format.Schema = "json_schema", request.Schema
	}
	reply, err := post[anthropicReply](ctx, a.endpoint, strict)
	if errors.Is(err, errRejected) {
		reply, err = post[anthropicReply](ctx, a.endpoint, plain)
	}
	switch {
	case err != nil:
		return "", err
	case reply.StopReason == "refusal":
		return "", unfinished("it refused")
	case reply.StopReason == "max_tokens":
		return "", unfinished("it was cut off")
	}
	var said strings.Builder
	for _, block := range reply.Content {
		if block.Type == "text" {
			said.WriteString(block.Text)
		}
	}
	return said.String(), nil
}

// AnthropicCounter returns a function that counts a message's tokens, framing included.
func AnthropicCounter(model string) (func(context.Context, string) (int, error), error) {
	e, err := anthropicEndpoint("/v1/messages/count_tokens", 15*time.Second)
	return func(ctx context.Context, text string) (int, error) {
		reply, err := post[struct {
			Tokens int `json:"input_tokens"`
		}](ctx, e, anthropicRequest{Model: model, Messages: []message{{"user", text}}})
		if err == nil && reply.Tokens == 0 {
			err = fault.New("model_failed", "count_tokens gave no count").WithHint("check ANTHROPIC_BASE_URL")
		}
		return reply.Tokens, err
	}, err
}
