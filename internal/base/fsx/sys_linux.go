package fsx

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// Opening without blocking cannot hang on a pipe, and saves the runtime four
// system calls a file.
const openHint = syscall.O_NONBLOCK

func identity(info fs.FileInfo) (changed int64, inode uint64) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ctim.Nano(), stat.Ino
	}
	return 0, 0
}

// Exchange swaps two paths in one step. Not every file system can.
func Exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}
