package httpx

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

const (
	maxAttempts = 5
	firstWait   = 100 * time.Millisecond
	// A server that asks for a longer wait than this is not waited for at all.
	maxRetryAfter = time.Minute
)

type retrying struct {
	next       http.RoundTripper
	keepStatus bool
	paces      paces
}

func (r *retrying) RoundTrip(req *http.Request) (*http.Response, error) {
	repeatable := req.Body == nil || req.Body == http.NoBody || req.GetBody != nil
	pace := r.paces.of(req.URL.Host)
	failures, refusedBefore := 0, false // a 429 is not counted as a failure

	for attempt := 1; ; attempt++ {
		if err := pace.wait(req.Context()); err != nil {
			closeBody(req)
			return nil, err
		}

		sent := time.Now()
		resp, err := r.next.RoundTrip(req)
		passing := (err == nil && !r.keepStatus && isTransientStatus(resp.StatusCode)) || (err != nil && isTransientError(err))

		var asked time.Duration
		if resp != nil {
			asked = RetryAfter(resp.Header, time.Now())
		}

		limited := passing && err == nil && resp.StatusCode == http.StatusTooManyRequests
		paced := false
		if limited && asked <= maxRetryAfter {
			paced = pace.refused(sent, asked) && attempt < maxPacedAttempts
		} else if err == nil && !limited {
			pace.answered(refusedBefore)
		}

		refusedBefore = refusedBefore || limited
		if !limited {
			failures++
		}

		giveUp := outOfAttempts(failures, err)
		if limited {
			giveUp = !paced && attempt >= maxAttempts
		}
		if !passing || !repeatable || giveUp {
			return resp, err
		}

		if resp != nil {
			_, _ = io.CopyN(io.Discard, resp.Body, 4<<10) // so that the connection is kept
			_ = resp.Body.Close()
		}
		if asked > maxRetryAfter {
			return nil, fault.New(fault.RateLimited, "%s answered %d and asks for a wait of %s, past the limit of %s", req.URL.Host, resp.StatusCode, asked.Round(time.Second), maxRetryAfter).
				WithHint("try again after that time")
		}

		wait := max(asked, backoff(min(attempt, maxAttempts)))
		if err := sleep(req.Context(), wait); err != nil {
			return nil, err
		}

		if req.GetBody != nil {
			req = req.Clone(req.Context())
			if req.Body, err = req.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// closeBody does what a RoundTripper must, even for a request that it never sends.
func closeBody(req *http.Request) {
	if req.Body != nil {
		_ = req.Body.Close()
	}
}

// Retry runs fetch again for as long as it fails in the middle of a body from a
// client of [NewClient], up to five times in all.
func Retry(ctx context.Context, fetch func() error) error {
	for attempt := 1; ; attempt++ {
		err := fetch()
		if _, cut := errors.AsType[*cutError](err); !cut || outOfAttempts(attempt, err) {
			return err
		}
		if err := sleep(ctx, backoff(attempt)); err != nil {
			return err
		}
	}
}

// outOfAttempts reports whether to give up. A stalled request has already been
// waited for, so it gets only one more try.
func outOfAttempts(attempt int, err error) bool {
	return attempt >= maxAttempts || (attempt >= 2 && errors.Is(err, errStalled))
}

func isTransientStatus(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		(status >= 500 && status != http.StatusNotImplemented && status != http.StatusHTTPVersionNotSupported)
}

// isTransientError tells a connection that was lost from one that cannot be made.
func isTransientError(err error) bool {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Op == "read" || failed.Op == "write" || failed.Op == "readfrom"
	}
	if errors.Is(err, errStalled) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return true
	}

	// net/http exports no types for these.
	message := err.Error()
	return strings.Contains(message, "stream error") || strings.Contains(message, "GOAWAY") || strings.Contains(message, "server closed idle connection")
}

func backoff(attempt int) time.Duration {
	wait := firstWait << (attempt - 1)
	return wait + rand.N(wait/2)
}

// RetryAfter returns the wait that a response asks for. It reads a date
// by the server's own clock, where it gives one.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}

	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date
	}
	return until.Sub(now)
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
