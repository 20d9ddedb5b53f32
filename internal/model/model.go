// Package model asks a language model for one JSON answer.
//
// Start with [Open]. Addresses and keys come from the environment alone, and no
// error holds a key. An answer is JSON, and otherwise unchecked.
package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/fault"
)

const (
	defaultTimeout = 5 * time.Minute
	maxReply       = 4 << 20
)

// A Request is one question.
type Request struct {
	System, Prompt string
	Schema         json.RawMessage // of the answer, which is an object
	Notify         func(string)    // optional; told of waits and of the model that was chosen
}

// A Model answers requests.
type Model interface {
	// Ask returns one JSON object, by Request.Schema.
	Ask(context.Context, Request) (json.RawMessage, error)
	// Write returns free text, without the model's reasoning. It takes no schema.
	Write(context.Context, Request) (string, error)
}

// A speaker gives a model's reply as it came.
type speaker interface {
	reply(context.Context, Request) (string, error)
}

// Open reads anthropic:NAME, openai:NAME, claude[:NAME] or codex[:NAME]. It calls nothing yet.
func Open(spec string) (Model, error) {
	m := asker{name: spec, timeout: defaultTimeout}
	var err error
	if value := os.Getenv("SHELF_MODEL_TIMEOUT"); value != "" {
		if m.timeout, err = time.ParseDuration(value); err != nil || m.timeout <= 0 {
			return nil, fault.Usage("SHELF_MODEL_TIMEOUT is %q, which is not a length of time", value).WithHint("write it like 90s or 10m")
		}
	}
	switch maker, name, _ := strings.Cut(spec, ":"); {
	case maker == "anthropic" && name != "":
		m.speaker, err = openAnthropic(name, m.timeout)
	case maker == "openai" && name != "":
		m.speaker, err = openOpenAI(name, m.timeout)
	case (maker == "claude" || maker == "codex") && !strings.HasPrefix(name, "-"):
		m.speaker, err = openProgram(maker, name)
	default:
		err = fault.Usage("%q is not a model", spec).WithHint("use anthropic:NAME, openai:NAME, claude or codex")
	}
	return m, err
}

type asker struct {
	speaker
	name    string
	timeout time.Duration
}

// Ask asks a second time if the first reply holds no JSON.
func (m asker) Ask(ctx context.Context, request Request) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()
	for range 2 {
		reply, err := m.reply(ctx, request)
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return nil, fault.New("model_timeout", "%s gave no answer within %s", m.name, m.timeout).WithHint("allow more with SHELF_MODEL_TIMEOUT=15m")
		} else if err != nil {
			return nil, err
		}
		if answer, ok := ExtractJSON(reply); ok {
			return answer, nil
		}
		request.Prompt += "\n\nReply with one JSON object and nothing else."
	}
	return nil, fault.New("bad_answer", "%s twice replied with no JSON object", m.name).WithHint("try another model, or none")
}

func (m asker) Write(ctx context.Context, request Request) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()

	request.Schema = nil
	reply, err := m.reply(ctx, request)
	if _, after, ok := strings.Cut(reply, "</think>"); ok && strings.HasPrefix(strings.TrimSpace(reply), "<think>") {
		reply = after
	}
	return reply, err
}

// ExtractJSON finds the largest JSON object in a reply, past any reasoning,
// prose or code fence. A piece of a broken object does not count.
func ExtractJSON(reply string) (json.RawMessage, bool) {
	if _, after, ok := strings.Cut(reply, "</think>"); ok && strings.HasPrefix(strings.TrimSpace(reply), "<think>") {
		reply = after
	}
	var best json.RawMessage
	for rest := []byte(reply); ; {
		start := bytes.IndexByte(rest, '{')
		if start < 0 {
			return best, best != nil
		}
		rest = rest[start:]
		var found json.RawMessage
		if json.NewDecoder(bytes.NewReader(rest)).Decode(&found) != nil {
			if bytes.HasPrefix(bytes.TrimSpace(rest[1:]), []byte(`"`)) {
				return best, best != nil
			}
			rest = rest[1:]
			continue
		}
		if rest = rest[len(found):]; len(found) > len(best) {
			best = found
		}
	}
}

// withSchema spells the schema out, for a server that will not enforce it.
func (r Request) withSchema() string {
	if r.Schema == nil {
		return r.System
	}
	return r.System + "\n\nReply with one JSON object that follows this JSON Schema, and nothing else:\n" + string(r.Schema)
}

func unfinished(why string) error {
	return fault.New("bad_answer", "the model gave no whole answer: %s", why).WithHint("try again, or try another model")
}
