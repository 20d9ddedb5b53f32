package browser

import (
	"fmt"
	"html"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachStepReachesThePage(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><meta charset=utf-8><h1>%s</h1><form><input name=q value=old><button>Go</button></form>`, html.EscapeString(r.FormValue("q")))
	}))
	defer site.Close()

	b := Start(t, "mapped.test")
	home := strings.Replace(site.URL, "127.0.0.1", "mapped.test", 1) + "/"
	b.Open(home)
	b.Press(Tab)
	assert.Equal(t, 1, b.Count("input:focus"))

	b.Type("input", "周报")
	assert.Equal(t, "周报", b.Property("input", "value"))
	b.Follow("button")
	assert.Equal(t, "周报", b.Text("h1"))

	b.Back()
	assert.Equal(t, home, b.URL())

	var dark bool
	b.Dark(true)
	b.Run(&dark, "return matchMedia('(prefers-color-scheme: dark)').matches")
	assert.True(t, dark)

	path := filepath.Join(t.TempDir(), "phone.png")
	b.Viewport(390, 800)
	b.Screenshot(path)

	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()

	picture, err := png.DecodeConfig(file)
	require.NoError(t, err)
	assert.Equal(t, 390, picture.Width)
}
