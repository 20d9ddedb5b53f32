package fsx

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// walk names each file from its open folder. With os.ReadDir and os.Lstat, the
// kernel would look up the whole path every time, which takes twice as long.
func walk(root string, enter func(string) bool, visit func(string, Stamp)) error {
	w := walker{root, enter, visit}
	return w.folder(unix.AT_FDCWD, root, "", 0)
}

type walker struct {
	root  string
	enter func(string) bool
	visit func(string, Stamp)
}

func (w *walker) folder(parent int, name, prefix string, flags int) error {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC|flags, 0)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC|flags, 0)
	}
	if err != nil {
		return w.failed("open", prefix, err)
	}
	defer unix.Close(fd) //nolint:errcheck // it was only read
	names, err := readNames(fd)
	if err != nil {
		return w.failed("read", prefix, err)
	}
	for _, name := range names {
		if err := w.child(fd, name, prefix+name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (w *walker) child(parent int, name, path string) error {
	var stat unix.Stat_t
	err := unix.Fstatat(parent, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	switch kind := stat.Mode & unix.S_IFMT; {
	case err == nil && kind == unix.S_IFDIR && w.enter(name):
		return w.folder(parent, name, path+"/", unix.O_NOFOLLOW)
	case err == nil && kind == unix.S_IFREG && stat.Mode&0o7000 == 0:
		w.visit(path, Stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Ino, fs.FileMode(stat.Mode) & fs.ModePerm})
		return nil
	}
	info, err := os.Lstat(w.root + "/" + path) // whatever is rare, errors too
	if err == nil && info.IsDir() && w.enter(name) {
		return w.folder(parent, name, path+"/", unix.O_NOFOLLOW)
	} else if err == nil {
		w.visit(path, StampOf(info))
	}
	return err
}

func (w *walker) failed(op, prefix string, err error) error {
	return &fs.PathError{Op: op, Path: w.root + "/" + prefix, Err: err}
}

func readNames(fd int) (names []string, err error) {
	var buffer [2048]byte
	for {
		n, err := unix.ReadDirent(fd, buffer[:])
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || n == 0 {
			slices.Sort(names)
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
}
