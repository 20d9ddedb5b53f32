package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The one account of a [PrivateRegistry].
const (
	RegistryUser     = "tester"
	RegistryPassword = "open sesame"
)

// Registry starts a real, empty docker-registry on loopback until the test
// ends, and returns its host and port.
func Registry(t testing.TB) string {
	t.Helper()
	return startRegistry(t, diskStorage(t))
}

// PrivateRegistry is [Registry] behind [RegistryUser] and [RegistryPassword].
func PrivateRegistry(t testing.TB) string {
	t.Helper()
	accounts, err := exec.CommandContext(t.Context(), Program(t, "htpasswd"), "-Bbn", "-C", "4", RegistryUser, RegistryPassword).Output()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "htpasswd")
	require.NoError(t, os.WriteFile(path, accounts, 0o600))
	return startRegistry(t, diskStorage(t)+fmt.Sprintf("auth: {htpasswd: {realm: test, path: %q}}\n", path))
}

func diskStorage(t testing.TB) string {
	return fmt.Sprintf("storage: {filesystem: {rootdirectory: %q}}\n", t.TempDir())
}

// StoppableRegistry is [Registry], with a function that kills it and waits for its end.
func StoppableRegistry(t testing.TB) (host string, stop func()) {
	t.Helper()
	return runRegistry(t, diskStorage(t))
}

func startRegistry(t testing.TB, moreConfig string) string {
	t.Helper()
	host, _ := runRegistry(t, moreConfig)
	return host
}

func runRegistry(t testing.TB, moreConfig string) (host string, stop func()) {
	t.Helper()
	program, dir := Program(t, "docker-registry"), t.TempDir()
	WriteFiles(t, dir, map[string]string{"config.yml": fmt.Sprintf(`version: 0.1
log: {level: info, accesslog: {disabled: true}}
http: {addr: "127.0.0.1:0", secret: test}
%s`, moreConfig)})

	log, err := os.Create(filepath.Join(dir, "log"))
	require.NoError(t, err)
	defer log.Close()

	cmd := exec.CommandContext(t.Context(), program, "serve", filepath.Join(dir, "config.yml"))
	cmd.Env, cmd.Stderr = []string{"AWS_EC2_METADATA_DISABLED=true"}, log
	require.NoError(t, cmd.Start())
	stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	t.Cleanup(stop)

	// The registry picks its own port, so that no other process can take it first.
	listening := regexp.MustCompile(`listening on (127\.0\.0\.1:\d+)"`)
	var output []byte
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		output, err = os.ReadFile(log.Name())
		require.NoError(t, err)
		if match := listening.FindSubmatch(output); match != nil {
			return string(match[1]), stop
		}
	}

	t.Fatalf("docker-registry did not start:\n%s", output)
	return "", nil
}
