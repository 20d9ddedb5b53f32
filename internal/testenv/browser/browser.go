// Package browser drives a headless Chromium for tests, through chromedriver.
//
// Begin with [Start]. Elements are named by CSS selectors, and a step that
// cannot be done ends the test. The browser reaches no host but loopback.
package browser

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

// Keys for [Browser.Press].
const (
	Tab   = "\ue004"
	Enter = "\ue007"
)

// A Browser is one window with a profile of its own.
type Browser struct {
	t       testing.TB
	session string // the address under which its commands lie
}

// Start opens a browser until the test ends. Each of hosts resolves to
// 127.0.0.1, and a test server's certificate is accepted.
func Start(t testing.TB, hosts ...string) *Browser {
	t.Helper()
	testenv.Slow(t)
	chromium := testenv.Program(t, "chromium")
	driver := startDriver(t)

	rules := ""
	for _, host := range hosts {
		rules += "MAP " + host + " 127.0.0.1, "
	}

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--disable-component-update", "--no-proxy-server",
		"--window-size=1280,900", "--host-resolver-rules=" + rules + "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root otherwise
	}

	capabilities := object{
		"acceptInsecureCerts": true,
		"goog:chromeOptions":  object{"binary": chromium, "args": args},
	}

	var started struct{ SessionID string }
	err := send(http.MethodPost, driver+"/session", object{"capabilities": object{"alwaysMatch": capabilities}}, &started)
	require.NoError(t, err)

	b := &Browser{t: t, session: driver + "/session/" + started.SessionID}
	t.Cleanup(func() { _ = send(http.MethodDelete, b.session, nil, nil) })
	return b
}

func (b *Browser) post(command string, parameters object, result any) {
	b.t.Helper()
	require.NoError(b.t, send(http.MethodPost, b.session+command, parameters, result), "%s %v", command, parameters)
}

func (b *Browser) get(command string) string {
	b.t.Helper()
	var value string
	require.NoError(b.t, send(http.MethodGet, b.session+command, nil, &value), command)
	return value
}

// element returns the path of the commands for the first match of selector.
func (b *Browser) element(selector string) string {
	b.t.Helper()
	var found struct {
		ID string `json:"element-6066-11e4-a52e-4f735466cecf"` // fixed by the standard
	}

	b.post("/element", object{"using": "css selector", "value": selector}, &found)
	return "/element/" + found.ID
}

// Open loads a page.
func (b *Browser) Open(address string) {
	b.t.Helper()
	b.post("/url", object{"url": address}, nil)
}

// Back presses the Back button.
func (b *Browser) Back() {
	b.t.Helper()
	b.post("/back", object{}, nil)
}

// URL is the address of the page.
func (b *Browser) URL() string {
	b.t.Helper()
	return b.get("/url")
}

// HTML is what the document has become.
func (b *Browser) HTML() string {
	b.t.Helper()
	return b.get("/source")
}

// Text is the visible text of an element.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return b.get(b.element(selector) + "/text")
}

// Property is a string property of an element, such as value or href.
func (b *Browser) Property(selector, name string) string {
	b.t.Helper()
	return b.get(b.element(selector) + "/property/" + name)
}

// Count is the number of elements that match.
func (b *Browser) Count(selector string) int {
	b.t.Helper()
	var count int
	b.Run(&count, "return document.querySelectorAll(arguments[0]).length", selector)
	return count
}

// Click clicks an element. For one that loads a page, use [Browser.Follow].
func (b *Browser) Click(selector string) {
	b.t.Helper()
	b.post(b.element(selector)+"/click", object{}, nil)
}

// Follow clicks a link or a form's button, and waits for the page that it loads.
func (b *Browser) Follow(selector string) {
	b.t.Helper()
	b.Run(nil, "window.beforeClick = true")
	b.Click(selector)
	b.waitUntil("!window.beforeClick", selector)
}

// WaitFor waits for a loaded page that has an element.
func (b *Browser) WaitFor(selector string) {
	b.t.Helper()
	b.waitUntil("document.querySelector(arguments[0]) != null", selector)
}

func (b *Browser) waitUntil(condition, selector string) {
	b.t.Helper()
	check := object{"script": "return document.readyState == 'complete' && " + condition, "args": []string{selector}}
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		// A script fails while one page gives way to the next.
		var done bool
		if err := send(http.MethodPost, b.session+"/execute/sync", check, &done); err == nil && done {
			return
		}
	}

	b.t.Fatalf("%s: the awaited page did not load", selector)
}

// Type replaces the text of a field.
func (b *Browser) Type(selector, text string) {
	b.t.Helper()
	field := b.element(selector)
	b.post(field+"/clear", object{}, nil)
	b.post(field+"/value", object{"text": text}, nil)
}

// Press presses a key, such as [Tab], wherever the focus is.
func (b *Browser) Press(key string) {
	b.t.Helper()
	strokes := []object{{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}}
	b.post("/actions", object{"actions": []object{{"type": "key", "id": "keyboard", "actions": strokes}}}, nil)
}

// Run runs the body of a JavaScript function, whatever the page's policy, and
// decodes what it returns into result unless that is nil.
func (b *Browser) Run(result any, script string, arguments ...string) {
	b.t.Helper()
	b.post("/execute/sync", object{"script": script, "args": append([]string{}, arguments...)}, result)
}

// Viewport sets the size of the page, in CSS pixels.
func (b *Browser) Viewport(width, height int) {
	b.t.Helper()
	b.devTools("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

// Dark sets whether the user prefers dark colours.
func (b *Browser) Dark(dark bool) {
	b.t.Helper()
	scheme := "light"
	if dark {
		scheme = "dark"
	}

	b.devTools("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}})
}

func (b *Browser) devTools(command string, parameters object) {
	b.t.Helper()
	b.post("/goog/cdp/execute", object{"cmd": command, "params": parameters}, nil)
}

// Screenshot writes the viewport to a PNG file, and makes its folder.
func (b *Browser) Screenshot(path string) {
	b.t.Helper()
	var image []byte
	require.NoError(b.t, send(http.MethodGet, b.session+"/screenshot", nil, &image))

	require.NoError(b.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(b.t, os.WriteFile(path, image, 0o644))
}
