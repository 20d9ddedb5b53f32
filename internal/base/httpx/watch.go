package httpx

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

var errStalled = errors.New("the connection stalled")

// A cutError is a failure in the middle of a response's body.
type cutError struct{ cause error }

func (e *cutError) Error() string { return e.cause.Error() }

func (e *cutError) Unwrap() error { return e.cause }

// watched ends a request that moves no byte for the idle limit. A limit on the
// whole request would end large downloads on slow lines too.
type watched struct {
	next http.RoundTripper
	idle time.Duration
}

func (w watched) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	timer := time.AfterFunc(w.idle, func() { cancel(errStalled) })
	moved := func() { timer.Reset(w.idle) }
	done := func() { timer.Stop(); cancel(nil) }

	sent := req.Clone(ctx)
	if sent.Header.Get("User-Agent") == "" {
		sent.Header.Set("User-Agent", "shelf")
	}
	if req.Body != nil && req.Body != http.NoBody {
		sent.Body = upload{req.Body, moved}
	}

	resp, err := w.next.RoundTrip(sent)
	if err != nil {
		defer done()
		return nil, causeOf(ctx, err)
	}

	moved()
	resp.Request = req
	resp.Body = &download{body: resp.Body, ctx: ctx, moved: moved, done: done}
	return resp, nil
}

func causeOf(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	return err
}

type upload struct {
	io.ReadCloser
	moved func()
}

func (u upload) Read(p []byte) (int, error) {
	u.moved()
	return u.ReadCloser.Read(p)
}

type download struct {
	body        io.ReadCloser
	ctx         context.Context
	moved, done func()
}

func (d *download) Read(p []byte) (int, error) {
	d.moved()
	n, err := d.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = &cutError{causeOf(d.ctx, err)}
	}
	return n, err
}

func (d *download) Close() error {
	defer d.done()
	return d.body.Close()
}
