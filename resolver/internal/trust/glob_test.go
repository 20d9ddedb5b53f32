package trust

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoSpellingEscapesAGlob(t *testing.T) {
	for glob, repositories := range map[string][]string{
		"ghcr.io/acme/**":    {"ghcr.io/acme/pdf", "GHCR.io/acme/a/pdf", "ghcr.io:443/acme/pdf", "ghcr.io.:0443/acme/PDF", "oci://ghcr.io/acme/pdf"},
		"GHCR.io:443/Acme":   {"ghcr.io/acme/pdf"},
		"ghcr.io/acme/PDF":   {"ghcr.io/acme/PDF"},
		"*.example.com/**":   {"r.example.com:443/pdf"},
		"127.0.0.1:*/team/*": {"localhost:5000/team/pdf", "[::1]:5000/team/pdf"},
		"docker.io/acme/*":   {"registry-1.docker.io/acme/pdf"},
		"**":                 {"example.com:5000/a/b"},
	} {
		for _, repository := range repositories {
			assert.True(t, Covers(glob, repository), "%s over %s", glob, repository)
		}
	}
	for _, repository := range []string{"ghcr.io/acme-two/pdf", "ghcr.io:5000/acme/pdf", "ghcr.io.example.com/acme/pdf"} {
		assert.False(t, Covers("ghcr.io/acme", repository), repository)
	}
}
