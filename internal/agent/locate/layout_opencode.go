package locate

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// openCode cannot read OpenCode's database, or the tree that came before it. It
// reports a store that names the project.
func (l *locator) openCode(_ context.Context, store string) {
	files, unread := storeFiles(filepath.Join(store, "storage", "session"))
	l.Unread = append(l.Unread, unread...)
	for _, path := range l.entries(store) {
		if strings.HasSuffix(strings.TrimSuffix(path, "-wal"), ".db") {
			found, unread := storeFiles(path)
			files = append(files, found...)
			l.Unread = append(l.Unread, unread...)
		}
	}

	for _, file := range newestFirst(files) {
		named, err := namesFolder(file.Path, l.paths())
		if err != nil {
			l.Unread = append(l.Unread, unreadable(file.Path, err))
			return
		}

		if named {
			l.Unread = append(l.Unread, Unread{
				Path:     file.Path,
				Problem:  file.Path + " names this project, and shelf cannot read OpenCode's own store",
				Hint:     "save each session with `opencode export SESSION > FILE`, and give shelf those files",
				Modified: file.Modified,
			})
			return
		}
	}
}

// namesFolder reports whether the bytes of a file hold one of the folders' paths.
func namesFolder(path string, dirs []string) (bool, error) {
	file, _, err := fsx.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()

	var paths []string
	for _, dir := range dirs {
		paths = append(paths, dir, filepath.ToSlash(dir), strings.ReplaceAll(dir, `\`, `\\`))
	}

	slices.Sort(paths)
	paths = slices.Compact(paths)

	const overlap = 8 << 10 // longer than a path, which may span two reads

	window := make([]byte, 128<<10)
	for offset := int64(0); ; offset += int64(len(window) - overlap) {
		n, err := file.ReadAt(window, offset)
		if slices.ContainsFunc(paths, func(dir string) bool { return containsFolder(window[:n], dir) }) {
			return true, nil
		}
		if errors.Is(err, io.EOF) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
}

// containsFolder tells app from app-v2, but not from app2: a database's columns
// follow each other with nothing between them.
func containsFolder(data []byte, dir string) bool {
	for {
		_, rest, found := bytes.Cut(data, []byte(dir))
		if !found {
			return false
		}
		if len(rest) == 0 || !strings.ContainsRune("-_.", rune(rest[0])) {
			return true
		}

		data = rest
	}
}
