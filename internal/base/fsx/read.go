package fsx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// Open opens a regular file. A pipe or a device, which could block or never
// end, is refused.
func Open(path string) (*os.File, fs.FileInfo, error) { return open(anywhere{}, path) }

func open(dir folder, path string) (*os.File, fs.FileInfo, error) {
	file, err := dir.OpenFile(path, os.O_RDONLY|openHint, 0)
	if err != nil {
		return nil, nil, err
	}
	return onlyRegular(file, path)
}

// onlyRegular closes a file that it refuses.
func onlyRegular(file *os.File, path string) (*os.File, fs.FileInfo, error) {
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", file.Name())
	}

	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// ReadFile reads a regular file of at most limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) { return readFile(anywhere{}, path, limit) }

func readFile(dir folder, path string, limit int64) ([]byte, error) {
	file, info, err := open(dir, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	return readAtMost(file, info, limit)
}

// ReadFileInto is [ReadFile] into a buffer that the caller uses again. It replaces what the buffer holds.
func ReadFileInto(data *bytes.Buffer, path string, limit int64) error {
	file, info, err := Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	return fill(data, file, info, limit)
}

// ReadFileIn is [ReadFile] for a path that [ResolveWithin] returned. It stays
// inside root, which has no links in it, even if a link has appeared on the way since.
func ReadFileIn(root, path string, limit int64) ([]byte, error) {
	rel, err := filepath.Rel(root, path)
	if err != nil {
		return nil, err
	}

	dir, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer dir.Close()

	file, err := dir.OpenFile(rel, os.O_RDONLY|openHint, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: cmp.Or(errors.Unwrap(err), err)} // name the whole path
	}

	file, info, err := onlyRegular(file, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	return readAtMost(file, info, limit)
}

func readAtMost(file *os.File, info fs.FileInfo, limit int64) ([]byte, error) {
	var data bytes.Buffer
	err := fill(&data, file, info, limit)
	return data.Bytes(), err
}

func fill(data *bytes.Buffer, file *os.File, info fs.FileInfo, limit int64) error {
	if info.Size() > limit {
		return fault.New(fault.Limit, "%s is larger than the limit of %s", file.Name(), Size(limit))
	}

	data.Reset()
	if room := int(info.Size()) + bytes.MinRead; data.Cap() < room {
		// Grow would clear memory that is new already, and stall the collector meanwhile.
		*data = *bytes.NewBuffer(make([]byte, 0, room))
	}

	_, err := data.ReadFrom(io.LimitReader(file, limit))
	return err
}

// Size writes a byte count for people.
func Size(n int64) string {
	for i, unit := range []string{"GiB", "MiB", "KiB"} {
		scale := int64(1) << (30 - 10*i)
		if n >= scale && n%scale == 0 {
			return fmt.Sprintf("%d %s", n/scale, unit)
		}
		if n >= scale {
			return fmt.Sprintf("%.1f %s", float64(n)/float64(scale), unit)
		}
	}
	return fmt.Sprintf("%d B", n)
}

// Resolve makes path absolute and follows every link in it, dangling ones
// too, so the result is where a write to path would land.
func Resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return resolve(path, 0)
}

func resolve(path string, hops int) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return resolved, err
	}
	if hops > 40 {
		return "", fmt.Errorf("%s: too many links", path)
	}

	parent, err := resolve(filepath.Dir(path), hops)
	if err != nil {
		return "", err
	}

	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil {
		return path, nil //nolint:nilerr // not a link: the name is simply free
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return resolve(target, hops+1)
}

// Within reports whether path is root or lies beneath it, by spelling alone.
func Within(root, path string) bool {
	rel, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(rel)
}

// ResolveWithin is [Confine] for a caller that needs only the resolved path.
func ResolveWithin(root, path string) (string, error) {
	confined, err := Confine(root, path)
	return confined.Path, err
}

// Exists reports whether anything, even a dangling link, is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
