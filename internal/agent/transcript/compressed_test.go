package transcript

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

func compressed(t *testing.T, content string) string {
	var packed strings.Builder
	w, err := zstd.NewWriter(&packed, zstd.WithEncoderConcurrency(1))
	require.NoError(t, err)
	_, err = io.WriteString(w, content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}

func TestCompressedInputReadsAsPlain(t *testing.T) {
	first, second := claudeRow("/app", ""), claudeRow("/app/api", "")
	want, err := Read(strings.NewReader(first+second), "log")
	require.NoError(t, err)

	const skippable = "\x50\x2a\x4d\x18\x01\x00\x00\x00x"

	for _, packed := range []string{compressed(t, first+second), skippable + compressed(t, first) + compressed(t, second)} {
		got, err := Read(strings.NewReader(packed), "log")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestBadCompressedInputIsAnError(t *testing.T) {
	long := compressed(t, strings.Repeat(claudeRow("/app", ""), 10_000))
	for name, packed := range map[string]string{
		"cut late":      long[:len(long)-8],
		"wrong sum":     long[:len(long)-4] + "\x00\x00\x00\x00",
		"a huge window": "\x28\xb5\x2f\xfd\x00\xa0\x09\x00\x00x",
	} {
		_, err := Read(strings.NewReader(packed), "log")
		assert.Equal(t, "unreadable", string(fault.CodeOf(err)), name)
	}

	_, err := io.ReadAll(&unpacker{ReadCloser: io.NopCloser(strings.NewReader("abc")), left: 2})
	assert.ErrorIs(t, err, errUnpacksTooLarge)
}

func claudeRow(dir, branch string) string {
	return fmt.Sprintf(`{"type":"user","cwd":%q,"gitBranch":%q,"message":{"content":"Go on."}}`+"\n", dir, branch)
}
