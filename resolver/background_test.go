package resolver

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAFailedInstallLeavesNoDownloadRunning(t *testing.T) {
	started, ended := make(chan struct{}), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow.zip" {
			close(started)
			<-r.Context().Done()
			close(ended)
			return
		}

		<-started
		http.NotFound(w, r)
	}))

	t.Cleanup(server.Close)

	dir := t.TempDir()
	t.Setenv("SHELF_HOME", t.TempDir())
	put(t, filepath.Join(dir, "shelf.toml"), fmt.Sprintf("[skills]\ngone = { url = %q }\nslow = { url = %q }\n", server.URL+"/gone.zip", server.URL+"/slow.zip"))
	project, err := Open(Options{Dir: dir})
	require.NoError(t, err)

	_, err = project.Install(t.Context(), InstallOptions{})
	require.ErrorContains(t, err, "gone")

	select {
	case <-ended:
	case <-time.After(10 * time.Second):
		t.Fatal("the other download is still running")
	}
}
