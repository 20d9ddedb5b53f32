package skill

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// An archive may hold many skills, each within [MaxFiles].
const maxArchiveEntries = 20 * MaxFiles

// OpenArchive reads a zip, a tar or a gzipped tar, told apart by content, of at
// most [MaxSize] bytes unpacked. A single folder around everything is dropped,
// and replaces name. The whole archive is refused if any entry is a link or has
// an unsafe path.
func OpenArchive(data []byte, name string) (*Tree, error) {
	if len(data) == 0 {
		return nil, unreadableArchive(data, name, io.EOF)
	}

	archive := archiveReader{folders: map[string]bool{}}
	var err error
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06")) {
		err = archive.readZip(data)
	} else {
		err = archive.readTar(data)
	}

	if _, explained := errors.AsType[*fault.Error](err); explained {
		return nil, err
	} else if err != nil {
		return nil, unreadableArchive(data, name, err)
	}

	prefix := ""
	if wrapper := archive.unwrap(); wrapper != "" {
		name, prefix = wrapper, wrapper+"/"
	}

	tree, err := NewTree(name, archive.entries)
	if err != nil {
		return nil, err
	}

	for _, folder := range archive.listedFolders {
		if inside, ok := strings.CutPrefix(folder, prefix); ok {
			tree.addFolder(inside)
		}
	}
	return tree, nil
}

// Unpack reads an archive of one skill, such as [Bundle.Pack] writes, keeping
// every file but litter.
func Unpack(data []byte, name string) (*Bundle, error) {
	tree, err := OpenArchive(data, name)
	if err != nil {
		return nil, err
	}

	c := collector{tree: tree, folder: tree.root, asIs: true}
	return c.load()
}

type archiveReader struct {
	entries []Entry
	folders map[string]bool
	count   int
	size    int64

	listedFolders []string // those with an entry of their own, which may be empty
}

// checkEntry checks an entry's header, and returns its path, or "" if it is to be skipped.
func (a *archiveReader) checkEntry(name string, mode fs.FileMode, size int64) (string, error) {
	if !utf8.ValidString(name) {
		return "", nameNotUTF8(name)
	}
	if strings.Count(name, "/") > 2*MaxDepth { // a skill may itself lie deep in the archive
		return "", overLimit("the archive has a path deeper than the limit of %d folders", MaxDepth)
	}

	// Folders that a path only implies take memory too.
	for folder := path.Dir(name); !a.folders[folder]; folder = path.Dir(folder) {
		a.folders[folder] = true
	}

	a.count++
	if max(a.count, len(a.folders)) > maxArchiveEntries {
		return "", overLimit("the archive has more than the limit of %d entries", maxArchiveEntries)
	}
	if size < 0 || size > MaxSize-a.size {
		return "", overLimit("the archive unpacks to more than the limit of %s", fsx.Size(MaxSize))
	}

	a.size += size
	name = strings.TrimPrefix(name, "./")
	if mode.IsDir() && (name == "" || name == ".") {
		return "", nil
	}

	if mode.IsDir() {
		name = strings.TrimSuffix(name, "/")
		a.listedFolders = append(a.listedFolders, name)
		return "", checkPath(name)
	}

	if err := checkPath(name); err != nil {
		return "", err
	}
	if !mode.IsRegular() {
		return "", fault.New(fault.UnsafePath, "%q is a link or a special file, and an archive may hold only regular files", name)
	}
	return name, nil
}

// gunzippers are reused, since each holds a window and tables as large as most
// skills. BenchmarkUnpack shows what that and this gzip package save.
var gunzippers = sync.Pool{New: func() any { return new(gzip.Reader) }}

func (a *archiveReader) readTar(data []byte) error {
	var stream io.Reader = bytes.NewReader(data)
	if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		unzipped := gunzippers.Get().(*gzip.Reader)
		defer gunzippers.Put(unzipped)
		if err := unzipped.Reset(stream); err != nil {
			return err
		}
		stream = io.LimitReader(unzipped, 2*MaxSize) // headers take room too
	}

	for reader := tar.NewReader(stream); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, stream) // gzip's checksum comes last
			return err
		} else if err != nil {
			return err
		}

		mode := header.FileInfo().Mode()
		switch header.Typeflag {
		case tar.TypeXGlobalHeader:
			mode, header.Name = fs.ModeDir, "."
		case tar.TypeLink:
			mode = fs.ModeSymlink
		}

		name, err := a.checkEntry(header.Name, mode, header.Size)
		if err != nil {
			return err
		} else if name == "" {
			continue
		}

		content := make([]byte, header.Size)
		if _, err := io.ReadFull(reader, content); err != nil {
			return err
		}

		a.entries = append(a.entries, Entry{Path: name, Size: header.Size, Exec: mode&0o100 != 0, Read: func() ([]byte, error) { return content, nil }})
	}
}

func (a *archiveReader) readZip(data []byte) error {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}

	for _, file := range reader.File {
		file.Name = strings.ReplaceAll(file.Name, `\`, "/") // as Windows PowerShell writes them
		size := int64(file.UncompressedSize64)              // the reader fails on a file that outgrows it
		name, err := a.checkEntry(file.Name, file.Mode(), size)
		if err != nil {
			return err
		} else if name == "" {
			continue
		}

		if err := checkZipMethod(file); err != nil {
			return err
		}

		a.entries = append(a.entries, Entry{Path: name, Size: size, Exec: file.Mode()&0o100 != 0, Read: func() ([]byte, error) {
			data, err := unzip(file)
			if err != nil {
				return nil, fault.New(fault.BadArchive, "the archive is damaged at %q: %w", name, err).WithHint(fetchHint)
			}
			return data, nil
		}})
	}

	return nil
}

func unzip(file *zip.File) ([]byte, error) {
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}

// unwrap drops the one folder that holds everything but litter, and returns its name.
func (a *archiveReader) unwrap() string {
	wrapper := ""
	var inside []Entry
	for _, entry := range a.entries {
		top, rest, nested := strings.Cut(entry.Path, "/")
		if fsx.Litter(top) {
			continue
		}
		if !nested || (wrapper != "" && top != wrapper) {
			return ""
		}

		wrapper, entry.Path = top, rest
		inside = append(inside, entry)
	}

	a.entries = inside
	return wrapper
}

func twice(name string) error {
	return fault.New(fault.UnsafePath, "%q is there twice", name)
}
