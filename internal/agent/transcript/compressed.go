package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	maxWindow   = 128 << 20 // the most that the zstd program accepts by default
	maxUnpacked = 2 << 30
)

var errUnpacksTooLarge = errors.New("it unpacks to over 2 GiB")

// unpacked gives the content of r, which Codex compresses with zstd once a
// rollout is old. Closing it leaves r open.
func unpacked(r io.Reader) (io.ReadCloser, error) {
	in := bufio.NewReader(r)
	head, err := in.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}

	frame := bytes.Equal(head, []byte("\x28\xb5\x2f\xfd"))
	skippableFrame := len(head) == 4 && head[0]&0xf0 == 0x50 && string(head[1:]) == "\x2a\x4d\x18"
	if !frame && !skippableFrame {
		return io.NopCloser(in), nil
	}

	decoder, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxWindow))
	if err != nil {
		return nil, err
	}
	return &unpacker{ReadCloser: decoder.IOReadCloser(), left: maxUnpacked}, nil
}

// An unpacker stops at a limit, since a small file can unpack to any size.
type unpacker struct {
	io.ReadCloser
	left int64
}

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.ReadCloser.Read(p)
	u.left -= int64(n)

	switch {
	case u.left < 0:
		return 0, errUnpacksTooLarge
	case errors.Is(err, io.ErrUnexpectedEOF):
		// Not wrapped, or it would pass for JSON that is still being written.
		return n, errors.New("its compressed data is cut short")
	case err != nil && !errors.Is(err, io.EOF):
		return n, fmt.Errorf("it cannot be unpacked: %w", err)
	}
	return n, err
}
