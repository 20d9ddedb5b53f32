package served

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/httpx"
)

// echoPassword answers with the password that it was sent.
func echoPassword(w http.ResponseWriter, r *http.Request) {
	_, password, _ := r.BasicAuth()
	_, _ = io.WriteString(w, password)
}

func start(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func newKey(t *testing.T, address net.Addr) *Key {
	t.Setenv("SHELF_HOME", t.TempDir())
	dirs, err := home.Find()
	require.NoError(t, err)

	key, err := NewKey(dirs, address)
	require.NoError(t, err)
	t.Cleanup(key.Withdraw)
	return key
}

func send(t *testing.T, method, url string) string {
	client, err := httpx.NewClient(httpx.Options{Wrap: new(Hosts).Transport})
	require.NoError(t, err)
	req, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	require.NoError(t, err)

	resp, err := client.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()

	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return string(body)
}

func TestTheKeyGoesOnlyWithWritesToItsServer(t *testing.T) {
	own, other := start(t, echoPassword), start(t, echoPassword)
	key := newKey(t, own.Listener.Addr())

	assert.True(t, key.Matches(send(t, http.MethodPut, own.URL)))
	assert.True(t, key.Matches(send(t, http.MethodDelete, strings.Replace(own.URL, "127.0.0.1", "localhost", 1))))
	assert.Empty(t, send(t, http.MethodGet, own.URL))
	assert.Empty(t, send(t, http.MethodPut, other.URL))
}

func TestTheKeyIsNotSentToTheSamePortOnAnotherAddress(t *testing.T) {
	other := start(t, echoPassword)
	newKey(t, &net.TCPAddr{IP: net.IPv6loopback, Port: other.Listener.Addr().(*net.TCPAddr).Port})

	assert.Empty(t, send(t, http.MethodPut, strings.Replace(other.URL, "127.0.0.1", "localhost", 1)))
}

func TestTheKeyFollowsNoRedirect(t *testing.T) {
	target := start(t, echoPassword)
	redirecting := start(t, http.RedirectHandler(target.URL, http.StatusTemporaryRedirect).ServeHTTP)

	for _, own := range []*httptest.Server{redirecting, target} {
		newKey(t, own.Listener.Addr())
		assert.Empty(t, send(t, http.MethodPut, redirecting.URL))
	}
}

func TestTheKeyOfADeadServerIsNotSent(t *testing.T) {
	successor := start(t, echoPassword)
	key := newKey(t, successor.Listener.Addr())
	key.lock.Release() // as when the process is killed

	assert.FileExists(t, key.Path)
	assert.Empty(t, send(t, http.MethodPut, successor.URL))

	key.Withdraw()
	_, err := os.Stat(key.Path)
	assert.ErrorIs(t, err, os.ErrNotExist)
}
