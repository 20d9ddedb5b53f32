package fsx

import (
	"encoding/binary"
	"io/fs"
	"os"
)

// A Stamp is what stat says of a file: when it is unchanged, so are the bytes,
// provided that the stamp was taken later than [Stamp.Newest].
type Stamp struct {
	Size     int64
	Modified int64 // nanoseconds
	Changed  int64 // the inode's change time, which users cannot set; 0 on Windows
	Inode    uint64
	Mode     fs.FileMode
}

// StampOf takes the stamp of a file.
func StampOf(info fs.FileInfo) Stamp {
	stamp := Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano(), Mode: info.Mode()}
	stamp.Changed, stamp.Inode = identity(info)
	return stamp
}

// StampAt follows links, and is zero where nothing can be seen.
func StampAt(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}
	}
	return StampOf(info)
}

// Newest is the time of the last change of any kind.
func (s Stamp) Newest() int64 { return max(s.Modified, s.Changed) }

// Append adds the stamp's fields to data, in order, as five little-endian 64-bit numbers.
func (s Stamp) Append(data []byte) []byte {
	for _, n := range [...]uint64{uint64(s.Size), uint64(s.Modified), uint64(s.Changed), s.Inode, uint64(s.Mode)} {
		data = binary.LittleEndian.AppendUint64(data, n)
	}
	return data
}
