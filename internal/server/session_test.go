package server

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheWayBackStaysOnThisServer(t *testing.T) {
	for address, want := range map[string]string{
		"/skills/team/notes?version=1.0.0": "/skills/team/notes?version=1.0.0",
		"/skills/team/周报":                  "/skills/team/%E5%91%A8%E6%8A%A5",
		"":                                 "/",
		"https://other.example/":           "/",
		"//other.example/x":                "/",
		"///other.example":                 "/",
		"/\t/other.example":                "/",
		"javascript:alert(1)":              "/",
		`/\other.example`:                  "/%5Cother.example",
		"/%2Fother.example/ x":             "/",
	} {
		assert.Equal(t, want, localAddress(address), address)
	}
}

func TestOnlyAHostIsTakenFromAProxy(t *testing.T) {
	for header, want := range map[string]string{
		"skills.example:8443, inner": "skills.example:8443",
		"":                           "direct",
		"a;b":                        "direct",
		"skills.example/team":        "direct",
	} {
		r := httptest.NewRequest(http.MethodGet, "http://direct/", nil)
		r.Header.Set("X-Forwarded-Host", header)
		assert.Equal(t, want, asForwarded(r).Host, header)
	}
}
