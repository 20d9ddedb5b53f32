package view

import (
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// entrance is the one address that may be reached from another site, as it is
// from the file that starts the browser. It shows nothing, and leads on.
const entrance = "/enter"

func (s *site) enter(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, forwardingPage(s.base+"/"))
}

func forwardingPage(target string) string {
	const format = `<!doctype html>
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="0; url=%[1]s">
<title>shelf</title>
<a href="%[1]s">Open the view</a>
`
	return fmt.Sprintf(format, html.EscapeString(target))
}

// OpenBrowser shows the view in the user's browser, and may wait until that is
// closed. Every user of a machine can read a command line, so the browser is
// given not the link but a file that leads to it, in the private folder dir.
func (s *Server) OpenBrowser(ctx context.Context, dir string) error {
	opener, err := browserCommand()
	if err != nil {
		return err
	}

	file := filepath.Join(dir, "view.html")
	content := forwardingPage(strings.TrimSuffix(s.URL(), "/") + entrance)
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		return err
	}

	// The browser may hold the user's other tabs, so it outlives the view.
	cmd := exec.CommandContext(context.WithoutCancel(ctx), opener[0], append(opener[1:], file)...)
	detach(cmd)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", opener[0], err)
	}
	return nil
}

func browserCommand() ([]string, error) {
	chosen := os.Getenv("BROWSER")
	hasDisplay := os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""

	switch {
	case chosen != "":
		return []string{chosen}, nil
	case runtime.GOOS == "darwin":
		return []string{"open"}, nil
	case runtime.GOOS == "windows":
		return []string{"rundll32", "url.dll,FileProtocolHandler"}, nil
	case hasDisplay:
		return []string{"xdg-open"}, nil
	}
	return nil, errors.New("there is no display")
}
