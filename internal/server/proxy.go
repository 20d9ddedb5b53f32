package server

import (
	"net/http"
	"strings"
)

// asForwarded returns r with the host that the browser asked a reverse proxy for.
// Anyone can send the header, so it may shape only the sender's own page, and
// never decides what may be read.
func asForwarded(r *http.Request) *http.Request {
	host := firstValue(r.Header.Get("X-Forwarded-Host"))
	if host == "" || strings.ContainsFunc(host, notInHost) {
		return r
	}

	forwarded := *r
	forwarded.Host = host
	return &forwarded
}

func notInHost(r rune) bool {
	alphanumeric := ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') || ('0' <= r && r <= '9')
	return !alphanumeric && !strings.ContainsRune(".-_:[]", r)
}

// firstValue is the value that the outermost of several proxies gave.
func firstValue(list string) string {
	first, _, _ := strings.Cut(list, ",")
	return strings.TrimSpace(first)
}

// overTLS reports whether the browser's own connection is encrypted.
func overTLS(r *http.Request) bool {
	proxied := firstValue(r.Header.Get("X-Forwarded-Proto")) == "https" || strings.HasPrefix(r.Header.Get("Origin"), "https://")
	return r.TLS != nil || proxied
}
