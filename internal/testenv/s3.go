package testenv

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// RegistryOnS3 is [Registry] with its storage in a real MinIO on loopback.
func RegistryOnS3(t testing.TB) string {
	t.Helper()
	const user, password, bucket = "tester", "open-sesame", "skills"

	program, data := Program(t, "minio"), t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(data, bucket), 0o700))

	// MinIO does not say which port it took, so it is given one that was just free.
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	require.NoError(t, listener.Close())

	cmd := exec.CommandContext(t.Context(), program, "server", "--quiet", "--address", address, data)
	cmd.Env = []string{"HOME=" + t.TempDir(), "MINIO_ROOT_USER=" + user, "MINIO_ROOT_PASSWORD=" + password, "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CI_CD=on"}
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the context's end kills it

	health, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+"/minio/health/cluster", nil)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		response, err := http.DefaultClient.Do(health)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}, time.Minute, 50*time.Millisecond, "MinIO did not start")

	return startRegistry(t, fmt.Sprintf("storage: {s3: {accesskey: %s, secretkey: %s, region: us-east-1, regionendpoint: %q, bucket: %s, secure: false}}\n",
		user, password, "http://"+address, bucket))
}
