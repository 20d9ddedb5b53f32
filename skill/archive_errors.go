package skill

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

const (
	unpackHint = "unpack it with a tool that can, and add the folder; or ask for a plain zip or tar.gz"
	fetchHint  = "download or copy it again; if it stays so, ask its author for a new one"
)

// unreadableArchive says why data failed to open with cause, and what to do.
func unreadableArchive(data []byte, name string, cause error) error {
	if len(data) == 0 {
		return fault.New(fault.BadArchive, "%s is an empty file", name).WithHint(fetchHint)
	}
	if format := otherFormat(data); format != "" {
		return fault.New(fault.BadArchive, "%s is in the %s format, and only zip, tar and tar.gz are read", name, format).WithHint(unpackHint)
	}
	if isLFSPointer(data) {
		return fault.New(fault.BadArchive, "%s is a Git LFS pointer, not the archive itself", name).
			WithHint("fetch the archive with: git lfs pull")
	}
	if start := bytes.TrimLeft(data, "\ufeff \t\r\n"); bytes.HasPrefix(start, []byte("<")) {
		return fault.New(fault.BadArchive, "%s is a web page, not an archive", name).
			WithHint("use the address of the file itself; if it needs a sign-in, download it in a browser and add the file")
	}

	isZip, isGzip := bytes.HasPrefix(data, []byte("PK")), bytes.HasPrefix(data, []byte{0x1f, 0x8b})
	isTar := len(data) > 262 && string(data[257:262]) == "ustar"
	lacksDirectory := isZip && errors.Is(cause, zip.ErrFormat) // a zip lists its files last
	switch {
	case !isZip && !isGzip && !isTar:
		return fault.New(fault.BadArchive, "%s is not a zip, tar or tar.gz archive", name).WithHint(unpackHint)
	case lacksDirectory || errors.Is(cause, io.ErrUnexpectedEOF):
		return fault.New(fault.BadArchive, "%s is cut short: it ends after %d bytes, before the archive does", name, len(data)).WithHint(fetchHint)
	case isGzip && errors.Is(cause, tar.ErrHeader):
		return fault.New(fault.BadArchive, "%s is gzipped, but holds no sound tar archive", name).WithHint(unpackHint)
	}
	return fault.New(fault.BadArchive, "%s is damaged: %w", name, cause).WithHint(fetchHint)
}

// otherFormat names a format that is known by its first bytes, but not read.
func otherFormat(data []byte) string {
	for _, format := range []struct{ magic, name string }{
		{"7z\xbc\xaf", "7z"}, {"Rar!", "RAR"}, {"\xfd7zXZ", "xz"}, {"BZh", "bzip2"},
		{"\x28\xb5\x2f\xfd", "Zstandard"}, {"PK\x07\x08", "split zip"},
	} {
		if bytes.HasPrefix(data, []byte(format.magic)) {
			return format.name
		}
	}
	return ""
}

// checkZipMethod refuses a file that is encrypted, or compressed in a way that is not read.
func checkZipMethod(file *zip.File) error {
	const encrypted = 1 // a bit of the flags

	if file.Flags&encrypted != 0 {
		return fault.New(fault.BadArchive, "%q is encrypted in the archive", file.Name).
			WithHint("unpack the archive with its password, and add the folder")
	}
	if file.Method == zip.Store || file.Method == zip.Deflate {
		return nil
	}

	names := map[uint16]string{9: "Deflate64", 12: "bzip2", 14: "LZMA", 93: "Zstandard", 95: "xz", 98: "PPMd"}
	method, known := names[file.Method]
	if !known {
		method = fmt.Sprintf("method %d", file.Method)
	}
	return fault.New(fault.BadArchive, "%q is compressed with %s, and only Deflate is read", file.Name, method).WithHint(unpackHint)
}

// nameNotUTF8 is the error for a name in a legacy encoding, which an archive does not identify.
func nameNotUTF8(name string) error {
	return fault.New(fault.UnsafePath, "the archive's file names are not in UTF-8, as in %q; Windows zips them in the encoding of its language", strings.ToValidUTF8(name, "?")).
		WithHint("unpack it in that encoding, and add the folder: unzip -O GBK FILE for Chinese, CP932 for Japanese, CP850 for Western European")
}
