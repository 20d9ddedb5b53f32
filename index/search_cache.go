package index

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io/fs"

	"github.com/shelf-skills/shelf/internal/base/diskcache"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
)

const (
	// Raise the version with any change to the layout or to how text is split.
	corpusMagic   = "shelf search 2\n"
	maxCorpusSize = 1 << 30
	watchedSize   = 6*8 + 1 // bytes, before the path
)

// cacheEntry is where the corpus is kept, if the user has a cache.
func (ix *Index) cacheEntry() diskcache.Entry {
	dirs, err := home.Find()
	if err != nil {
		return diskcache.Entry{}
	}

	key := diskcache.Key(fmt.Sprintf("%t %q", ix.user, ix.places))
	return diskcache.At(dirs.Cache, "search", key[:32])
}

func (c *corpus) encode() []byte {
	out, order := []byte(corpusMagic), binary.LittleEndian
	for _, list := range [][]watched{c.skills, c.others} {
		out = order.AppendUint32(out, uint32(len(list)))
		for _, w := range list {
			out = order.AppendUint64(w.stamp.Append(out), uint64(len(w.path)))
			var shelved byte
			if w.shelved {
				shelved = 1
			}

			out = append(append(out, shelved), w.path...)
		}
	}

	out = append(out, c.terms...)
	return order.AppendUint32(out, crc32.ChecksumIEEE(out))
}

// readCorpus gives an empty corpus for a missing, damaged or outdated file.
func readCorpus(entry diskcache.Entry) *corpus {
	c, order := &corpus{}, binary.LittleEndian
	data, err := entry.Read(maxCorpusSize)
	end := len(data) - crc32.Size
	if err != nil || end < len(corpusMagic) {
		return c
	}

	currentVersion := bytes.HasPrefix(data, []byte(corpusMagic))
	intact := crc32.ChecksumIEEE(data[:end]) == order.Uint32(data[end:])
	if !currentVersion || !intact {
		return c
	}

	data = data[len(corpusMagic):end]
	for _, list := range []*[]watched{&c.skills, &c.others} {
		*list = make([]watched, order.Uint32(data))
		data = data[4:]

		for i := range *list {
			n := func(field int) uint64 { return order.Uint64(data[8*field:]) }
			stamp := fsx.Stamp{Size: int64(n(0)), Modified: int64(n(1)), Changed: int64(n(2)), Inode: n(3), Mode: fs.FileMode(n(4))}
			shelved := data[watchedSize-1] == 1
			next := watchedSize + n(5)

			(*list)[i] = watched{path: string(data[watchedSize:next]), stamp: stamp, shelved: shelved}
			data = data[next:]
		}
	}

	c.terms = data
	return c
}
