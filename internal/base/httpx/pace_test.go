package httpx

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// limitedClient talks to hosts that answer 429 unless allow says otherwise.
func limitedClient(header http.Header, allow func(*http.Request) bool) *http.Client {
	var mu sync.Mutex
	return &http.Client{Transport: &retrying{next: roundTripFunc(func(r *http.Request) (*http.Response, error) {
		mu.Lock()
		defer mu.Unlock()

		if allow(r) {
			return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
		}
		return &http.Response{StatusCode: http.StatusTooManyRequests, Header: header, Body: http.NoBody}, nil
	})}}
}

// readTogether has 16 readers get each path in turn, and counts the failures.
func readTogether(ctx context.Context, client *http.Client, paths ...string) int {
	var readers sync.WaitGroup
	var failures atomic.Int32
	for range 16 {
		readers.Go(func() {
			for _, path := range paths {
				if _, err := Get(ctx, client, "http://registry.test/"+path, 1); err != nil {
					failures.Add(1)
				}
			}
		})
	}

	readers.Wait()
	return int(failures.Load())
}

func TestReadersKeepToARateLimit(t *testing.T) {
	for name, c := range map[string]struct {
		allowed int
		window  time.Duration
		header  http.Header
		within  time.Duration
	}{
		"one a second":     {1, time.Second, nil, 160 * time.Second},
		"with Retry-After": {1, time.Second, http.Header{"Retry-After": {"1"}}, 160 * time.Second},
		"ten a second":     {10, time.Second, nil, 20 * time.Second},
		"thirty a minute":  {30, time.Minute, nil, 180 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				opened, used, requests := start, 0, 0
				client := limitedClient(c.header, func(*http.Request) bool {
					if time.Since(opened) >= c.window {
						opened, used = time.Now(), 0
					}
					used++
					requests++
					return used <= c.allowed
				})

				assert.Zero(t, readTogether(t.Context(), client, "a", "b", "c", "d"))
				assert.Less(t, time.Since(start), c.within)
				assert.Less(t, requests, 2*64)
			})
		})
	}
}

func TestASpentAllowanceIsWaitedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, spent := time.Now(), true
		client := limitedClient(nil, func(r *http.Request) bool { return !spent || r.URL.Path == "/free" })

		assert.Equal(t, 3*16, readTogether(t.Context(), client, "a", "free", "b", "free", "c"))
		assert.Less(t, time.Since(start), patience+20*time.Second)

		time.Sleep(time.Hour)
		start, spent = time.Now(), false
		assert.Zero(t, readTogether(t.Context(), client, "a"))
		assert.Zero(t, time.Since(start))
	})
}

func TestALimitHoldsUpNeitherAnotherHostNorACancel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		client := limitedClient(nil, func(r *http.Request) bool { return r.URL.Host == "other.test" })
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()

		assert.Equal(t, 16, readTogether(ctx, client, "a"))
		_, err := Get(t.Context(), client, "http://other.test/", 1)
		assert.NoError(t, err)
		assert.Equal(t, 10*time.Second, time.Since(start))
	})
}
