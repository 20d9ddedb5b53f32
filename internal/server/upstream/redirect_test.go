package upstream

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/registry"
)

func TestAFailedRedirectDoesNotNameItsSignature(t *testing.T) {
	server := httptest.NewServer(http.RedirectHandler("/blob?X-Amz-Signature=opensesame", http.StatusFound))
	defer server.Close()

	behind, err := Open(server.Listener.Addr().String(), registry.Options{})
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	require.NoError(t, err)

	_, err = behind.RoundTrip(request) //nolint:bodyclose // a failure has no body
	require.ErrorContains(t, err, "/blob")
	assert.NotContains(t, err.Error(), "opensesame")
}
