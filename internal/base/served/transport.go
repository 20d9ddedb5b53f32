package served

import (
	"net/http"
	"net/http/httptrace"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/httpx"
)

// Hosts remembers which hosts have answered as shelf serve. The zero value is
// ready, and safe for concurrent use.
type Hosts struct {
	kinds sync.Map // host to the value of Header
}

// Kind is the [Header] that host last sent, or "".
func (h *Hosts) Kind(host string) string {
	stored, _ := h.kinds.Load(host)
	kind, _ := stored.(string)
	return kind
}

// Transport wraps next, so that it fills in h and sends the user's [Key] with
// each write to their own running server.
func (h *Hosts) Transport(next http.RoundTripper) http.RoundTripper {
	return transport{h, next}
}

type transport struct {
	hosts *Hosts
	next  http.RoundTripper
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	// Another server must not get a write past the key by redirecting it.
	redirected := req.Response != nil
	if IsWrite(req) && !redirected && httpx.Loopback(req.URL.Host) {
		req = withKey(req)
	}

	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}

	if kind := resp.Header.Get(Header); kind != "" {
		t.hosts.kinds.Store(req.URL.Host, kind)
	}
	return resp, nil
}

// IsWrite reports whether a request may change a registry.
func IsWrite(req *http.Request) bool {
	return req.Method != http.MethodGet && req.Method != http.MethodHead
}

// withKey chooses the key by the connection that the request gets, and not by
// its spelling: localhost can lead to 127.0.0.1 or ::1, and another account may
// hold the same port on the other one.
func withKey(original *http.Request) *http.Request {
	var req *http.Request
	trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		// net/http may try a second connection, so start from the original header.
		req.Header["Authorization"] = original.Header["Authorization"]

		if key := liveKey(info.Conn.RemoteAddr()); key != "" {
			req.SetBasicAuth("owner", key)
		}
	}}

	req = original.Clone(httptrace.WithClientTrace(original.Context(), trace))
	return req
}
