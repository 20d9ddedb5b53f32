package audit

import (
	"cmp"
	"context"
	"os"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/model"
)

// A Counter counts tokens as a model's maker does.
type Counter struct {
	Name  string
	count func(context.Context, string) (int, error)
}

// Anthropic counts with the count_tokens API. name, the model's, may be empty.
func Anthropic(ctx context.Context, name string) (*Counter, error) {
	name = cmp.Or(name, os.Getenv("ANTHROPIC_MODEL"), "claude-sonnet-4-5")
	ask, err := model.AnthropicCounter(name)
	if err != nil {
		return nil, err
	}
	// Every reply includes the message's framing, which a one-token text shows.
	framed := sync.OnceValues(func() (int, error) { return ask(ctx, ".") })
	return &Counter{Name: "anthropic:" + name, count: func(ctx context.Context, text string) (int, error) {
		framing, err := framed()
		if err != nil || strings.TrimSpace(text) == "" {
			return 0, err
		}
		n, err := ask(ctx, text)
		return max(n-framing+1, 0), err
	}}, nil
}
