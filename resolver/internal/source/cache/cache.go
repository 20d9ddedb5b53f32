// Package cache keeps skills by content hash, one uncompressed file each.
//
// An entry appears in one rename and is verified whenever it is read, so any
// number of processes may read, write and prune at once with no lock: a damaged
// or vanished entry is just a miss.
//
// [Scan] and [Entry.Remove] cover all that any feature keeps in the cache folder.
// An entry's last use is its modification time.
package cache

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/diskcache"
	"github.com/shelf-skills/shelf/skill"
)

// A Cache is a folder of entries. Its name carries the format version.
type Cache struct{ root string }

// Open returns the cache under the user's cache folder.
func Open(root string) Cache { return Cache{root} }

func (c Cache) entry(hash string) diskcache.Entry {
	return diskcache.At(c.root, "skills-v1", filepath.Base(strings.TrimPrefix(hash, "sha256:")))
}

// Has reports whether there is an entry, without verifying it. That counts as a use.
func (c Cache) Has(hash string) bool { return c.entry(hash).Use() }

// Get returns the skill with this hash, or nil. folder is as for [skill.Parse].
func (c Cache) Get(hash, folder string) *skill.Bundle {
	return c.GetInto(new(bytes.Buffer), hash, folder)
}

// GetInto is [Cache.Get] with the files' bytes in room. They last until that is used again.
func (c Cache) GetInto(room *bytes.Buffer, hash, folder string) *skill.Bundle {
	err := c.entry(hash).ReadInto(room, 2*skill.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}

	var bundle *skill.Bundle
	if err == nil {
		bundle, err = skill.NewBundle(decode(room.Bytes()), folder)
	}

	if err != nil || bundle.Hash() != hash {
		c.entry(hash).Remove() // so that Put writes it anew
		return nil
	}
	return bundle
}

// buffers spares the collector one copy of every skill that is stored.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Put stores a skill under its hash. Each file is a line with its size, "x" or
// "-" and its path, followed by its bytes.
func (c Cache) Put(hash string, bundle *skill.Bundle) error {
	if c.Has(hash) {
		return nil
	}

	data := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(data)
	data.Reset()

	for _, file := range bundle.Files {
		mode := '-'
		if file.Exec {
			mode = 'x'
		}

		fmt.Fprintf(data, "%d %c %s\n", len(file.Data), mode, file.Path)
		data.Write(file.Data)
	}

	if err := c.entry(hash).Write(data.Bytes()); err != nil {
		return fmt.Errorf("writing to the cache: %w", err)
	}
	return nil
}

func decode(data []byte) []skill.File {
	var files []skill.File
	for len(data) > 0 {
		header, rest, _ := bytes.Cut(data, []byte("\n"))
		fields := strings.SplitN(string(header), " ", 3)
		size, err := strconv.Atoi(fields[0])
		if err != nil || len(fields) != 3 || size < 0 || size > len(rest) {
			return nil
		}

		files = append(files, skill.File{Path: fields[2], Exec: fields[1] == "x", Data: rest[:size:size]})
		data = rest[size:]
	}

	return files
}
