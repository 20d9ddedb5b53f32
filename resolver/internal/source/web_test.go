package source

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARemoteSiteLeadsOnlyToRemoteHTTPS(t *testing.T) {
	from := &url.URL{Scheme: "https", Host: "example.com"}
	for address, allowed := range map[string]bool{
		"/a.zip": true, "https://files.example.org/a.zip": true, "http://example.com/a.zip": false,
		"http://127.0.0.1/a": false, "https://LOCALHOST./a": false, "https://app.localhost/a": false, "https://:8443/a": false,
		"https://[::1]/a": false, "https://[::ffff:127.0.0.1]/a": false, "https://0.0.0.0/a": false,
	} {
		to, err := from.Parse(address)
		require.NoError(t, err)
		assert.Equal(t, allowed, checkLink(from, to) == nil, address)
	}
}
