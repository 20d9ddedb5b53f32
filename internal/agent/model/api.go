package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/httpx"
)

// An endpoint is a server that takes JSON and returns JSON.
type endpoint struct {
	client  *http.Client
	base    string // with its version segment
	header  http.Header
	key     string
	keyName string // the variable that holds it
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func newEndpoint(base, keyName, key string, idle time.Duration) (endpoint, error) {
	client, err := httpx.NewClient(httpx.Options{Idle: idle, KeepStatus: true})
	if err != nil {
		return endpoint{}, err
	}

	// A redirect would take the key along.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return endpoint{client, base, http.Header{"Content-Type": {"application/json"}}, key, keyName}, nil
}

func post[Reply, Body any](ctx context.Context, e endpoint, route string, body Body, notify notifier) (reply Reply, err error) {
	data, err := json.Marshal(body)
	if err != nil {
		return reply, err
	}
	return call[Reply](ctx, e, http.MethodPost, route, data, notify)
}

// call makes one request, and repeats it while the server is busy.
func call[Reply any](ctx context.Context, e endpoint, method, route string, body []byte, notify notifier) (reply Reply, err error) {
	location := e.base + route
	once := func() error {
		request, err := http.NewRequestWithContext(ctx, method, location, bytes.NewReader(body))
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
			return e.readFailure(request.URL.Host, response, answer)
		}
		return nil
	}

	err = waitWhileBusy(ctx, notify, func() error { return httpx.Retry(ctx, once) })
	if failed, ok := errors.AsType[*failure](err); ok {
		return reply, failed.explain("check " + e.keyName)
	}
	return reply, address.MaskError(err, location)
}

func (e endpoint) readFailure(host string, response *http.Response, body []byte) *failure {
	var reply struct {
		Error struct {
			Message, Type string
			Code          json.RawMessage // a string or a number
			Window        int             `json:"n_ctx"`
		}
	}

	_ = json.Unmarshal(body, &reply) // servers differ; then the body itself is shown

	said := reply.Error.Message
	if said == "" {
		said = string(body)
	}
	if e.key != "" {
		said = strings.ReplaceAll(said, e.key, "[key]")
	}

	failed := newFailure(host, response.StatusCode, said, reply.Error.Type+" "+string(reply.Error.Code))
	failed.window = max(failed.window, reply.Error.Window)
	failed.wait = max(failed.wait, httpx.RetryAfter(response.Header, time.Now()))
	return failed
}
