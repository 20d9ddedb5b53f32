package audit

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/httpx"
)

// A Counter counts tokens as a model's maker does.
type Counter struct {
	Name  string
	count func(context.Context, string) (int, error)
}

// Anthropic counts with the count_tokens API, at the address and with the key in
// the environment. model may be empty.
func Anthropic(ctx context.Context, model string) (*Counter, error) {
	api := countAPI{
		model: cmp.Or(model, os.Getenv("ANTHROPIC_MODEL"), "claude-sonnet-4-5"),
		base:  strings.TrimSuffix(cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), "https://api.anthropic.com"), "/"),
		key:   os.Getenv("ANTHROPIC_API_KEY"), token: os.Getenv("ANTHROPIC_AUTH_TOKEN"),
	}
	if api.key+api.token == "" {
		return nil, fault.New("no_key", "counting with Anthropic's API needs a key").WithHint("set ANTHROPIC_API_KEY")
	}
	var err error
	if api.client, err = httpx.NewClient(httpx.Options{}); err != nil {
		return nil, err
	}
	// A redirect would take the key along.
	api.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	// Every reply includes the message's framing, which a one-token text shows.
	framed := sync.OnceValues(func() (int, error) { return api.ask(ctx, ".") })
	return &Counter{Name: "anthropic:" + api.model, count: func(ctx context.Context, text string) (int, error) {
		framing, err := framed()
		if err != nil || strings.TrimSpace(text) == "" {
			return 0, err
		}
		n, err := api.ask(ctx, text)
		return max(n-framing+1, 0), err
	}}, nil
}

type countAPI struct {
	client                  *http.Client
	base, model, key, token string
}

func (api countAPI) ask(ctx context.Context, text string) (int, error) {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	body, err := json.Marshal(struct {
		Model    string    `json:"model"`
		Messages []message `json:"messages"`
	}{api.model, []message{{"user", text}}})
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, api.base+"/v1/messages/count_tokens", bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Anthropic-Version", "2023-06-01")
	if api.key != "" {
		request.Header.Set("X-Api-Key", api.key)
	} else {
		request.Header.Set("Authorization", "Bearer "+api.token)
	}
	response, err := api.client.Do(request)
	if err != nil {
		return 0, httpx.Explain(err, request.URL.Host)
	}
	defer response.Body.Close()
	data, err := httpx.ReadAll(response.Body, response.ContentLength, 1<<20, "the reply")
	if err != nil {
		return 0, err
	}
	var reply struct {
		Tokens int `json:"input_tokens"`
		Error  struct{ Message string }
	}
	if json.Unmarshal(data, &reply) != nil || response.StatusCode != http.StatusOK || reply.Tokens == 0 {
		return 0, fault.New("count_failed", "count_tokens at %s gave no count: %s %s", request.URL.Host, response.Status, reply.Error.Message).
			WithHint("check the key, or name a model with --tokenizer anthropic:MODEL")
	}
	return reply.Tokens, nil
}
