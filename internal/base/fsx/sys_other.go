//go:build !linux && !darwin

package fsx

import (
	"errors"
	"io/fs"
)

const openHint = 0

func identity(fs.FileInfo) (changed int64, inode uint64) { return 0, 0 }

// Exchange swaps two paths in one step, which this platform cannot do.
func Exchange(_, _ string) error { return errors.ErrUnsupported }
