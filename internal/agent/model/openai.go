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

type openAI struct {
	endpoint
	model *choice
}

func openOpenAI(model string, idle time.Duration) (speaker, error) {
	base, key := os.Getenv("OPENAI_BASE_URL"), os.Getenv("OPENAI_API_KEY")
	if base+key == "" {
		return nil, fault.New(fault.NoKey, "OpenAI's API needs a key").WithHint("set OPENAI_API_KEY, or OPENAI_BASE_URL for a local server")
	}

	e, err := newEndpoint(strings.TrimSuffix(cmp.Or(base, "https://api.openai.com/v1"), "/"), "OPENAI_API_KEY", key, idle)
	if err == nil && key != "" {
		e.header.Set("Authorization", "Bearer "+key)
	}
	return openAI{e, chooseOpenAI(e, model)}, err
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

// It sets no sampling value, since some server refuses each, and a length only
// after an answer was cut off.
type chatRequest struct {
	Model               string          `json:"model"`
	Messages            []message       `json:"messages"`
	Format              *responseFormat `json:"response_format,omitempty"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
}

type chatReply struct {
	Choices []struct {
		Message      struct{ Content, Refusal string }
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Details    struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
}

func (o openAI) reply(ctx context.Context, request Request) (string, error) {
	name, err := o.model.get(ctx, request.Notify)
	if err != nil {
		return "", err
	}

	// The schema is always spelled out too: some servers accept the format and ignore it.
	body := chatRequest{Model: name, Messages: []message{{"system", request.withSchema()}, {"user", request.Prompt}}}
	formats := []*responseFormat{nil}
	if request.Schema != nil {
		formats = []*responseFormat{{"json_schema", &namedSchema{"answer", true, request.Schema}}, {Type: "json_object"}, nil}
	}

	return complete(request, 0, func(room int) (completion, error) {
		for {
			body.Format, body.MaxTokens = formats[0], room
			reply, err := o.send(ctx, body, request.Notify)
			if err == nil {
				return reply.completion()
			}
			if failedWith(err, rejected) == nil || len(formats) == 1 {
				return completion{}, err
			}

			formats = formats[1:]
		}
	})
}

func (o openAI) send(ctx context.Context, body chatRequest, notify notifier) (chatReply, error) {
	reply, err := post[chatReply](ctx, o.endpoint, "/chat/completions", body, notify)

	// OpenAI's reasoning models take the length under another name.
	failed := failedWith(err, overCap)
	if failed != nil && body.MaxTokens > 0 && strings.Contains(failed.said, "max_completion_tokens") {
		body.MaxTokens, body.MaxCompletionTokens = 0, body.MaxTokens
		return post[chatReply](ctx, o.endpoint, "/chat/completions", body, notify)
	}
	return reply, err
}

func (r chatReply) completion() (completion, error) {
	if len(r.Choices) == 0 {
		return completion{}, unfinished("the reply is empty")
	}

	first := r.Choices[0]
	if first.Message.Refusal != "" || first.FinishReason == "content_filter" {
		return completion{}, unfinished("it refused")
	}

	// Most servers count cached tokens in the prompt's, but some gateways do not.
	read := r.Usage.Prompt
	if r.Usage.Details.Cached > read {
		read += r.Usage.Details.Cached
	}

	return completion{
		text:       first.Message.Content,
		read:       read,
		wrote:      r.Usage.Completion,
		cutOff:     first.FinishReason == "length",
		windowFull: read > 0 && r.Usage.Completion > 0 && looksLikeLimit(read+r.Usage.Completion),
	}, nil
}
