package history

import (
	"context"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/filelock"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// Move renames a file, together with its history. Nothing may exist at to. The old
// path is removed last, so that a crash in between loses nothing.
func (s *Store) Move(ctx context.Context, from, to string) error {
	source, err := s.writable(ctx, from)
	if err != nil {
		return err
	}

	target, err := s.writable(ctx, to)
	if err != nil {
		return err
	}
	if source.history == target.history {
		return nil
	}

	// Always in one order, so that two moves cannot wait for each other.
	for _, dir := range []string{min(source.history, target.history), max(source.history, target.history)} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}

		lock, err := filelock.Acquire(ctx, filepath.Join(dir, "lock"), filelock.Options{})
		if err != nil {
			return err
		}
		defer lock.Release()
	}

	data, hash, err := source.read()
	switch {
	case err != nil:
		return err
	case hash == Absent:
		return fault.New(fault.NotFound, "%s does not exist now", source.name)
	case fsx.Exists(target.path):
		return fault.New(fault.Exists, "%s is there already", target.name)
	}

	versionNumbers, err := source.versionNumbers()
	if err != nil {
		return err
	}
	if err := target.appendHistory(source, versionNumbers); err != nil {
		return err
	}
	if err := target.confined().WriteFile(data, target.mode()); err != nil {
		return err
	}

	if err := source.confined().Remove(); err != nil {
		return err
	}

	for _, number := range versionNumbers {
		if err := os.Remove(source.versionPath(number)); err != nil {
			return err
		}
	}
	return nil
}

// appendHistory copies versions of source, after any of a file that was here before.
func (f file) appendHistory(source file, versionNumbers []int) error {
	earlier, err := f.versionNumbers()
	if err != nil {
		return err
	}

	offset := 0
	if len(earlier) > 0 {
		offset = earlier[len(earlier)-1]
	}

	for _, number := range versionNumbers {
		version, content, err := source.load(number)
		if err != nil {
			return err
		}

		version.Number += offset
		if err := f.save(version, content); err != nil {
			return err
		}
	}

	return nil
}
