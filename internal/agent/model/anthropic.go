package model

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

type anthropic struct {
	endpoint
	model *choice
}

func anthropicEndpoint(idle time.Duration) (endpoint, error) {
	base, key, token := os.Getenv("ANTHROPIC_BASE_URL"), os.Getenv("ANTHROPIC_API_KEY"), os.Getenv("ANTHROPIC_AUTH_TOKEN")
	if base+key+token == "" {
		return endpoint{}, fault.New(fault.NoKey, "Anthropic's API needs a key").WithHint("set ANTHROPIC_API_KEY")
	}

	base = strings.TrimSuffix(strings.TrimSuffix(cmp.Or(base, "https://api.anthropic.com"), "/"), "/v1")
	e, err := newEndpoint(base+"/v1", "ANTHROPIC_API_KEY", cmp.Or(key, token), idle)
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

func openAnthropic(model string, idle time.Duration) (speaker, error) {
	e, err := anthropicEndpoint(idle)
	return anthropic{e, chooseAnthropic(e, model)}, err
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
	Usage      struct {
		Input        int `json:"input_tokens"`
		CacheRead    int `json:"cache_read_input_tokens"`
		CacheWritten int `json:"cache_creation_input_tokens"`
	}
}

func (a anthropic) reply(ctx context.Context, request Request) (string, error) {
	name, err := a.model.get(ctx, request.Notify)
	if err != nil {
		return "", err
	}

	return complete(request, usualRoom, func(room int) (completion, error) {
		return a.send(ctx, request, name, room)
	})
}

func (a anthropic) send(ctx context.Context, request Request, name string, room int) (completion, error) {
	plain := anthropicRequest{Model: name, MaxTokens: room, System: request.withSchema(), Messages: []message{{"user", request.Prompt}}}
	strict := plain
	if request.Schema != nil {
		strict.Output.Format.Type, strict.Output.Format.Schema = "json_schema", request.Schema
	}

	reply, err := post[anthropicReply](ctx, a.endpoint, "/messages", strict, request.Notify)
	if request.Schema != nil && failedWith(err, rejected) != nil {
		reply, err = post[anthropicReply](ctx, a.endpoint, "/messages", plain, request.Notify)
	}
	if err != nil {
		return completion{}, err
	}
	if reply.StopReason == "refusal" {
		return completion{}, unfinished("it refused")
	}

	var said strings.Builder
	for _, block := range reply.Content {
		if block.Type == "text" {
			said.WriteString(block.Text)
		}
	}

	windowFull := reply.StopReason == "model_context_window_exceeded"
	return completion{
		text:       said.String(),
		read:       reply.Usage.Input + reply.Usage.CacheRead + reply.Usage.CacheWritten,
		cutOff:     windowFull || reply.StopReason == "max_tokens",
		windowFull: windowFull,
	}, nil
}

// A Counter counts tokens with Anthropic's count_tokens API.
type Counter struct {
	Model string // whose tokens it counts

	endpoint endpoint
	timeout  time.Duration
	notify   notifier
}

// NewCounter returns a counter for a model. If the name is empty or an alias,
// it asks the server for its models. notify is as in [Request].
func NewCounter(ctx context.Context, name string, notify func(string)) (*Counter, error) {
	timeout, err := timeLimit()
	if err != nil {
		return nil, err
	}

	e, err := anthropicEndpoint(30 * time.Second)
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	name, err = chooseAnthropic(e, name).get(ctx, notify)
	if err != nil {
		return nil, err
	}
	return &Counter{name, e, timeout, notify}, nil
}

// Count returns the tokens of a message that holds text, framing included.
func (c *Counter) Count(ctx context.Context, text string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()

	type count struct {
		Tokens int `json:"input_tokens"`
	}
	body := anthropicRequest{Model: c.Model, Messages: []message{{"user", text}}}
	reply, err := post[count](ctx, c.endpoint, "/messages/count_tokens", body, c.notify)
	if err == nil && reply.Tokens == 0 {
		err = fault.New(fault.ModelFailed, "count_tokens gave no count").WithHint("check ANTHROPIC_BASE_URL")
	}
	return reply.Tokens, err
}
