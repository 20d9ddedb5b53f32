package audit

import (
	"context"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/agent/model"
)

// A Counter counts tokens as a model's maker does.
type Counter struct {
	Name  string
	count func(context.Context, string) (int, error)
}

// Anthropic counts with the count_tokens API. name, the model's, may be empty.
// notify, which may be nil, is told of waits and of the model that was chosen.
func Anthropic(ctx context.Context, name string, notify func(string)) (*Counter, error) {
	api, err := model.NewCounter(ctx, name, notify)
	if err != nil {
		return nil, err
	}

	// Every reply includes the message's framing, which a one-token text shows.
	framed := sync.OnceValues(func() (int, error) { return api.Count(ctx, ".") })
	return &Counter{Name: "anthropic:" + api.Model, count: func(ctx context.Context, text string) (int, error) {
		framing, err := framed()
		if err != nil || strings.TrimSpace(text) == "" {
			return 0, err
		}

		n, err := api.Count(ctx, text)
		return max(n-framing+1, 0), err
	}}, nil
}
