package dream

import (
	"github.com/shelf-skills/shelf/internal/agent/locate"

	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/diskcache"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

const (
	// cacheVersion changes with the format, and with what is read or scrubbed.
	cacheVersion = 2
	maxEntry     = 256 << 20
	maxReaders   = 4 // each may hold a whole conversation
	// minFileAge is how old a file must be before its stamp can vouch for its bytes.
	minFileAge = 2 * time.Second
)

// Stats say what [Gather] did.
type Stats struct {
	Files   int      `json:"files"`
	Read    int      `json:"read"`             // were new or changed
	Cached  int      `json:"cached"`           // were known
	Skipped int      `json:"skipped"`          // of either kind, and hold no conversation
	Failed  []string `json:"failed,omitempty"` // why each of the others could not be read

	SubAgents int `json:"sub_agents,omitempty"` // were not read, since no person speaks in them
}

// An entry is the cached sources of one content.
type entry struct {
	Version int      `json:"version"`
	Sources []Source `json:"sources"`
}

// A pointer says what content a path had when it bore a stamp.
type pointer struct {
	Version int       `json:"version"`
	Stamp   fsx.Stamp `json:"stamp"`
	Hash    string    `json:"hash"`
}

// Gather returns the conversations in files, in their order.
// It parses only content that the cache, under the user's cacheDir, lacks. A
// file that cannot be read is reported in the stats and stops nothing.
func Gather(ctx context.Context, files []locate.File, cacheDir string) ([]Source, Stats, error) {
	// Earlier releases kept text here that may hold passwords.
	if err := os.RemoveAll(filepath.Join(cacheDir, "evidence")); err != nil {
		return nil, Stats{}, err
	}

	listed := len(files)
	files = slices.DeleteFunc(slices.Clone(files), func(f locate.File) bool { return f.SubAgent })

	cache := sourceCache(cacheDir)
	found, failures := make([][]Source, len(files)), make([]error, len(files))
	var read atomic.Int64
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for i, file := range files {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}

			var fresh bool
			found[i], fresh, failures[i] = cache.sources(file.Path)
			if fresh {
				read.Add(1)
			}
			return nil
		})
	}

	if err := group.Wait(); err != nil {
		return nil, Stats{}, err
	}

	stats := Stats{Files: listed, SubAgents: listed - len(files), Read: int(read.Load())}
	var all []Source
	for i, file := range files {
		if failures[i] != nil {
			stats.Failed = append(stats.Failed, failures[i].Error())
		} else if len(found[i]) == 0 {
			stats.Skipped++
		}
		for _, s := range found[i] {
			s.File = file.Path
			all = append(all, s)
		}
	}

	stats.Cached = len(files) - stats.Read - len(stats.Failed)
	return all, stats, nil
}

// A sourceCache is the user's cache folder, in which it keeps entries and pointers.
type sourceCache string

// sources returns the conversations in one file, and whether it had to be parsed.
func (c sourceCache) sources(path string) ([]Source, bool, error) {
	began := time.Now()
	f, info, err := fsx.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer f.Close()

	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, false, err
	}

	pointerFile := c.file("path-" + diskcache.Key(absolute)[:32])
	stamp := fsx.StampOf(info)
	p, _ := diskcache.Load[pointer](pointerFile, maxEntry)
	if p.Version == cacheVersion && p.Stamp == stamp {
		if sources, ok := c.entry(p.Hash); ok {
			return sources, false, nil
		}
	}

	// Both passes stop at the same byte, since an agent may be appending.
	digest := sha256.New()
	if _, err := io.Copy(digest, io.NewSectionReader(f, 0, info.Size())); err != nil {
		return nil, false, err
	}

	hash := hex.EncodeToString(digest.Sum(nil))
	sources, known := c.entry(hash)
	if !known {
		if sources, err = extract(io.NewSectionReader(f, 0, info.Size()), path); err != nil {
			return nil, false, err
		}
		_ = diskcache.Save(c.file(hash), entry{cacheVersion, sources}) // failure costs only time
	}

	if stamp.Newest() < began.Add(-minFileAge).UnixNano() {
		_ = diskcache.Save(pointerFile, pointer{cacheVersion, stamp, hash})
	}
	return sources, !known, nil
}

func extract(r io.Reader, path string) ([]Source, error) {
	conversations, err := transcript.Read(r, path)
	otherFile := fault.CodeOf(err) == fault.NotAConversation && !locate.File{Path: path}.NamedAsTranscript()
	if otherFile || errors.Is(err, transcript.ErrEmpty) {
		return nil, nil
	}

	sources := make([]Source, len(conversations))
	for i, c := range conversations {
		sources[i] = sourceOf(c)
		if len(conversations) > 1 {
			sources[i].Number = i + 1
		}
	}
	return sources, err
}

func (c sourceCache) entry(hash string) ([]Source, bool) {
	e, _ := diskcache.Load[entry](c.file(hash), maxEntry)
	ok := e.Version == cacheVersion
	for _, s := range e.Sources {
		ok = ok && len(s.Marks) > 0
	}
	return e.Sources, ok
}

// file names an entry or a pointer. The folder is private, as transcripts are.
func (c sourceCache) file(name string) diskcache.Entry {
	return diskcache.At(string(c), "conversations", name+".json").Private()
}
