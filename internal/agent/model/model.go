// Package model asks a language model for text, or for one JSON object.
//
// Start with [Open], and send a long prompt through [Fit]. Addresses and keys
// come from the environment alone, and no error holds a key. An answer is whole,
// and otherwise unchecked.
package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/agent"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

const (
	defaultTimeout = 10 * time.Minute
	maxReply       = 4 << 20
)

// A Request is one question.
type Request struct {
	System, Prompt string
	Schema         json.RawMessage // of the answer, which is an object
	Notify         func(string)    // optional; told of waits and of the model that was chosen
}

// A notifier is told what the user should know. It may be nil.
type notifier func(string)

func (n notifier) say(sentence string) {
	if n != nil {
		n(sentence)
	}
}

// A Model answers requests. It is safe for concurrent use.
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

// Open reads anthropic, openai, claude or codex, each with an optional :NAME. It calls nothing yet.
func Open(spec string) (Model, error) {
	timeout, err := timeLimit()
	if err != nil {
		return nil, err
	}

	// A server is silent until the answer is whole, so the deadline alone ends a request.
	idle := 2 * timeout

	m := asker{name: spec, timeout: timeout}
	maker, name, _ := strings.Cut(spec, ":")
	command, isProgram := agent.FindProgram(maker)

	switch {
	case maker == "anthropic":
		m.speaker, err = openAnthropic(name, idle)
	case maker == "openai":
		m.speaker, err = openOpenAI(name, idle)
	case isProgram && !strings.HasPrefix(name, "-"):
		m.speaker, err = openProgram(command, name)
	default:
		makers := append([]string{"anthropic", "openai"}, agent.ProgramNames()...)
		last := len(makers) - 1
		err = fault.Usage("%q is not a model", spec).WithHint("use %s or %s, each with an optional :NAME", strings.Join(makers[:last], ", "), makers[last])
	}

	return m, err
}

// timeLimit is how long one question may take, waits included.
func timeLimit() (time.Duration, error) {
	value := os.Getenv("SHELF_MODEL_TIMEOUT")
	if value == "" {
		return defaultTimeout, nil
	}

	timeout, err := time.ParseDuration(value)
	if err != nil || timeout <= 0 {
		return 0, fault.Usage("SHELF_MODEL_TIMEOUT is %q, which is not a length of time", value).WithHint("write it like 90s or 10m")
	}
	return timeout, nil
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
		if err != nil {
			return nil, m.explainTimeout(ctx, err)
		}
		if answer, ok := ExtractJSON(reply); ok {
			return answer, nil
		}

		request.Prompt += "\n\nReply with one JSON object and nothing else."
	}

	return nil, fault.New(fault.BadAnswer, "%s twice replied with no JSON object", m.name).WithHint("try another model, or none")
}

func (m asker) Write(ctx context.Context, request Request) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()

	request.Schema = nil
	reply, err := m.reply(ctx, request)
	if err != nil {
		return "", m.explainTimeout(ctx, err)
	}

	reply = withoutThinking(reply)
	if strings.TrimSpace(reply) == "" {
		return "", unfinished("the reply is empty")
	}
	return reply, nil
}

func (m asker) explainTimeout(ctx context.Context, err error) error {
	if !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return err
	}
	return fault.New(fault.ModelTimeout, "%s gave no answer within %s", m.name, m.timeout).
		WithHint("allow more with SHELF_MODEL_TIMEOUT=%.0fm", max(3*m.timeout, defaultTimeout).Minutes())
}

// withoutThinking removes the <think> block that a reply starts with.
func withoutThinking(reply string) string {
	before, after, closed := strings.Cut(reply, "</think>")
	opened := strings.HasPrefix(strings.TrimSpace(reply), "<think>")

	// Some servers put the opening tag in the prompt. Tags within a code block are the answer's own.
	openedEarlier := closed && strings.HasSuffix(before, "\n") && !strings.Contains(before, "<think>") && strings.Count(before, "```")%2 == 0
	if opened || openedEarlier {
		return strings.TrimLeft(after, " \r\n")
	}
	return reply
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

		rest = rest[len(found):]
		if len(found) > len(best) {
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
	return fault.New(fault.BadAnswer, "the model gave no whole answer: %s", why).WithHint("try again, or try another model")
}
