package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/address"
	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/httpx"
	"github.com/shelf-skills/shelf/internal/text"
)

// errRejected marks a request that a simpler way of asking for JSON may get through.
var errRejected = errors.New("the request was rejected")

// An endpoint takes JSON and returns JSON.
type endpoint struct {
	client  *http.Client
	address string
	header  http.Header
	key     string
	keyName string // the variable that holds it
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func newEndpoint(location, keyName, key string, timeout time.Duration) (endpoint, error) {
	client, err := httpx.NewClient(httpx.Options{Idle: 2 * timeout}) // the caller's deadline comes first
	if err != nil {
		return endpoint{}, err
	}
	// A redirect would take the key along.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return endpoint{client, location, http.Header{"Content-Type": {"application/json"}}, key, keyName}, nil
}

func post[Reply, Body any](ctx context.Context, e endpoint, body Body) (reply Reply, err error) {
	data, err := json.Marshal(body)
	if err != nil {
		return reply, err
	}
	err = httpx.Retry(ctx, func() error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.address, bytes.NewReader(data))
		if err != nil {
			return err
		}
		request.Header = e.header.Clone()
		response, err := e.client.Do(request)
		if err != nil {
			return httpx.Explain(err, request.URL.Host)
		}
		defer response.Body.Close()
		answer, err := httpx.ReadAll(response.Body, response.ContentLength, maxReply, "the model's reply")
		if err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK || json.Unmarshal(answer, &reply) != nil {
			return e.explain(request.URL.Host, response.StatusCode, string(answer))
		}
		return nil
	})
	return reply, address.MaskError(err, e.address)
}

func (e endpoint) explain(host string, status int, body string) error {
	var reply struct{ Error struct{ Message string } }
	_ = json.Unmarshal([]byte(body), &reply) // servers differ; then the body itself is shown
	said := cmp.Or(reply.Error.Message, body)
	if e.key != "" {
		said = strings.ReplaceAll(said, e.key, "[key]")
	}
	said = fmt.Sprintf("%s answered %d: %s", host, status, text.Inert(said, 300))
	switch status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return fault.New("model_failed", "%w: %s", errRejected, said).WithHint("check the model's name; for a small window, set SHELF_MODEL_WINDOW")
	case http.StatusUnauthorized, http.StatusForbidden:
		return fault.New("unauthorized", "%s", said).WithHint("check %s", e.keyName)
	}
	return fault.New("model_failed", "%s", said).WithHint("check the model's name and the base URL")
}
