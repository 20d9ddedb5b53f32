// Package filelock makes shelf's processes take turns. Every wait can be
// cancelled, and the system releases a lock when its process ends.
package filelock

import (
	"context"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
)

const retryInterval = 5 * time.Millisecond

// A Lock is an exclusive lock that this process holds.
type Lock struct{ file *flock.Flock }

// Options adjust [Acquire]. The zero value locks a file that only its owner can open.
type Options struct {
	Perm   fs.FileMode // of a new lock file
	Folder bool        // lock an existing folder, which not every platform can
	OnWait func()      // called once if another process holds the lock
}

// Acquire waits for the lock at path, and creates the file if needed. ctx ends
// only the wait: a free lock is always taken, so that cleanup can still run.
func Acquire(ctx context.Context, path string, opts Options) (*Lock, error) {
	var settings []flock.Option
	if opts.Perm != 0 {
		settings = append(settings, flock.SetPermissions(opts.Perm))
	}
	if opts.Folder {
		settings = append(settings, flock.SetFlag(os.O_RDONLY))
	}
	file := flock.New(path, settings...)

	taken, err := file.TryLock()
	if err != nil {
		return nil, err
	}
	if taken {
		return &Lock{file}, nil
	}

	if opts.OnWait != nil {
		opts.OnWait()
	}
	if _, err := file.TryLockContext(ctx, retryInterval); err != nil {
		return nil, err
	}
	return &Lock{file}, nil
}

// Release gives the lock up. Failure is ignored, since the lock ends with the process anyway.
func (l *Lock) Release() { _ = l.file.Close() }

// Held reports whether anyone holds the lock at path. It neither waits nor creates the file.
func Held(path string) bool {
	file := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer file.Close()

	free, err := file.TryRLock()
	return err == nil && !free
}
