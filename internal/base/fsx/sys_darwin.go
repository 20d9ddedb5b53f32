package fsx

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// Opening without blocking cannot hang on a pipe.
const openHint = syscall.O_NONBLOCK

func identity(info fs.FileInfo) (changed int64, inode uint64) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ctimespec.Nano(), stat.Ino
	}
	return 0, 0
}

// Exchange swaps two paths in one step. Not every file system can.
func Exchange(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }
