package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

// patience bounds every wait. It is long because the machine may be loaded.
const patience = 3 * time.Minute

// An object is the parameters of a WebDriver command, whose shape differs for each.
type object = map[string]any

// startDriver runs chromedriver until the test ends, and returns its address.
func startDriver(t testing.TB) string {
	t.Helper()
	program := testenv.Program(t, "chromedriver")

	// Chromium makes a socket here, and the path of t.TempDir may be too long for one.
	home, err := os.MkdirTemp("", "browser")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })

	log, err := os.Create(filepath.Join(home, "log"))
	require.NoError(t, err)
	defer log.Close()

	// The test's context ends before its cleanups, which still need the driver.
	driver := exec.CommandContext(context.WithoutCancel(t.Context()), program, "--port=0")
	driver.Env = []string{"HOME=" + home, "TMPDIR=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8"}
	driver.Stdout, driver.Stderr = log, log
	require.NoError(t, driver.Start())
	t.Cleanup(func() {
		_ = driver.Process.Kill()
		_ = driver.Wait()
	})

	listening := regexp.MustCompile(`started successfully on port (\d+)\.`)
	var output []byte
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		output, err = os.ReadFile(log.Name())
		require.NoError(t, err)

		if match := listening.FindSubmatch(output); match != nil {
			return "http://127.0.0.1:" + string(match[1])
		}
	}

	t.Fatalf("chromedriver did not start:\n%s", output)
	return ""
}

// send runs one WebDriver command, and decodes its value into result unless that is nil.
func send(method, address string, parameters object, result any) error {
	var body bytes.Buffer
	if parameters != nil {
		if err := json.NewEncoder(&body).Encode(parameters); err != nil {
			return err
		}
	}

	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()

	request, err := http.NewRequestWithContext(ctx, method, address, &body)
	if err != nil {
		return err
	}

	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	data, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}

	if response.StatusCode != http.StatusOK {
		var failure struct{ Value struct{ Message string } }
		_ = json.Unmarshal(data, &failure) // the status is reason enough
		return fmt.Errorf("%s: %s", response.Status, failure.Value.Message)
	}

	return json.Unmarshal(data, &struct{ Value any }{result})
}
