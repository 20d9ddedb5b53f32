package httpx

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

func get(t *testing.T, opts Options, address string) (string, error) {
	t.Helper()
	client, err := NewClient(opts)
	require.NoError(t, err)
	data, err := Get(t.Context(), client, address, 100)
	return string(data), err
}

// serve tells the handler which request this is, from 1.
func serve(t *testing.T, handle func(http.ResponseWriter, *http.Request, int32)) (string, *atomic.Int32) {
	var count atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, count.Add(1)) }))
	t.Cleanup(server.Close)
	return server.URL, &count
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		status, attempts int
		header           http.Header
		wait             time.Duration
		code             string
	}{
		"seconds":           {429, 5, http.Header{"Retry-After": {"20"}}, 80 * time.Second, ""},
		"date":              {503, 5, http.Header{"Retry-After": {"Mon, 02 Jan 2006 15:04:35 GMT"}, "Date": {"Mon, 02 Jan 2006 15:04:05 GMT"}}, 120 * time.Second, ""},
		"past the cap":      {429, 1, http.Header{"Retry-After": {"3600"}}, 0, "rate_limited"},
		"past any integer":  {429, 1, http.Header{"Retry-After": {"99999999999999999999999"}}, 0, "rate_limited"},
		"unreadable":        {408, 5, http.Header{"Retry-After": {"soon"}}, 1500 * time.Millisecond, ""},
		"a lasting refusal": {404, 1, nil, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				attempts, start := 0, time.Now()
				client := http.Client{Transport: &retrying{next: roundTripFunc(func(r *http.Request) (*http.Response, error) {
					attempts++
					body, _ := io.ReadAll(r.Body)
					assert.Equal(t, "sent", string(body))
					return &http.Response{StatusCode: c.status, Header: c.header, Body: http.NoBody}, nil
				})}}

				resp, err := client.Post("http://registry.test/", "text/plain", strings.NewReader("sent"))
				if c.code != "" {
					assert.Equal(t, c.code, string(fault.CodeOf(err)))
				} else {
					require.NoError(t, err)
					defer resp.Body.Close()
					assert.Equal(t, c.status, resp.StatusCode)
				}

				assert.Equal(t, c.attempts, attempts)
				assert.InDelta(t, c.wait, time.Since(start), float64(800*time.Millisecond))
			})
		})
	}
}

func TestCutConnectionsAreTriedAgain(t *testing.T) {
	address, count := serve(t, func(w http.ResponseWriter, _ *http.Request, n int32) {
		w.Header().Set("Content-Length", "5")
		if n == 2 {
			_, _ = io.WriteString(w, "wh")
			w.(http.Flusher).Flush()
		}

		if n < 3 {
			panic(http.ErrAbortHandler)
		}

		_, _ = io.WriteString(w, "whole")
	})

	body, err := get(t, Options{}, address)
	require.NoError(t, err)
	assert.Equal(t, "whole", body)
	assert.EqualValues(t, 3, count.Load())
}

func TestStallsEnd(t *testing.T) {
	t.Setenv("SHELF_HTTP_TIMEOUT", "50ms")
	for _, inBody := range []bool{false, true} {
		address, _ := serve(t, func(w http.ResponseWriter, r *http.Request, _ int32) {
			if inBody {
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		})

		_, err := get(t, Options{}, address)
		assert.Equal(t, "timeout", string(fault.CodeOf(err)), "%v", err)
	}

	t.Setenv("SHELF_HTTP_TIMEOUT", "30")
	_, err := NewClient(Options{})
	assert.ErrorContains(t, err, "SHELF_HTTP_TIMEOUT")
}

func TestSlowBodyOutlastsTheIdleLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := http.Client{Transport: watched{idle: time.Second, next: roundTripFunc(func(r *http.Request) (*http.Response, error) {
			body, sender := io.Pipe()
			go func() {
				for range 10 {
					time.Sleep(900 * time.Millisecond)
					_, _ = sender.Write([]byte("x"))
				}
				sender.CloseWithError(r.Context().Err())
			}()
			return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
		})}}

		data, err := Get(t.Context(), &client, "http://registry.test/", 100)
		require.NoError(t, err)
		assert.Len(t, data, 10)
	})
}

func TestLimit(t *testing.T) {
	address, _ := serve(t, func(w http.ResponseWriter, _ *http.Request, _ int32) {
		w.(http.Flusher).Flush() // no length is declared
		_, _ = w.Write(make([]byte, 101))
	})

	_, err := get(t, Options{}, address)
	assert.Equal(t, "limit", string(fault.CodeOf(err)))
}

func TestTLS(t *testing.T) {
	t.Setenv("SHELF_CA_FILE", "")
	plain, count := serve(t, func(http.ResponseWriter, *http.Request, int32) {})
	server := httptest.NewUnstartedServer(http.RedirectHandler(plain, http.StatusFound))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o644))

	_, err := get(t, Options{}, server.URL)
	assert.Contains(t, fault.Hint(err), "--ca-file")
	_, err = get(t, Options{CAFile: ca}, server.URL)
	assert.Equal(t, "insecure_redirect", string(fault.CodeOf(err)))
	assert.Zero(t, count.Load())
	_, err = get(t, Options{}, strings.Replace(plain, "http", "https", 1))
	assert.Contains(t, fault.Hint(err), "--plain-http")
}

func TestLoopback(t *testing.T) {
	for host, want := range map[string]bool{"localhost:5000": true, "127.0.0.1": true, "[::1]:80": true, "localhost.example.com": false, "127.0.0.1.example.com": false} {
		assert.Equal(t, want, Loopback(host), host)
	}
}
