package dream

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/internal/transcript"
)

const (
	// cacheVersion changes with the format, and with what evidence.Extract finds.
	cacheVersion = 2
	maxEntry     = 256 << 20
	maxReaders   = 4 // each may hold a whole conversation
	// settled is how old a file must be before its stamp can vouch for its bytes.
	settled = 2 * time.Second
)

// A Source is the evidence of one conversation.
type Source struct {
	File     string             `json:"-"`
	SubAgent bool               `json:"-"` // its "user" is another agent
	Evidence *evidence.Evidence `json:"evidence"`
	// Origin is the same for a conversation and its resumed copies.
	Origin string `json:"origin,omitempty"`
}

// Stats say what [Gather] did.
type Stats struct {
	Files   int      `json:"files"`
	Read    int      `json:"read"`             // were new or changed
	Cached  int      `json:"cached"`           // were known
	Skipped int      `json:"skipped"`          // of either kind, and hold no conversation
	Failed  []string `json:"failed,omitempty"` // why each of the others could not be read
}

// An entry is the cached evidence of one content.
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

// Gather returns the evidence of each conversation in files, in their order.
// It parses only content that the cache, under the user's cacheDir, lacks. A
// file that cannot be read is reported in the stats and stops nothing.
func Gather(ctx context.Context, files []transcript.File, cacheDir string) ([]Source, Stats, error) {
	cache := evidenceCache(filepath.Join(cacheDir, "evidence"))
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
			if found[i], fresh, failures[i] = cache.sources(file.Path); fresh {
				read.Add(1)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, Stats{}, err
	}
	stats := Stats{Files: len(files), Read: int(read.Load())}
	var all []Source
	for i, file := range files {
		if failures[i] != nil {
			stats.Failed = append(stats.Failed, failures[i].Error())
		} else if len(found[i]) == 0 {
			stats.Skipped++
		}
		for _, s := range found[i] {
			s.File, s.SubAgent = file.Path, file.SubAgent
			all = append(all, s)
		}
	}
	stats.Cached = stats.Files - stats.Read - len(stats.Failed)
	return all, stats, nil
}

// An evidenceCache is a folder of entries and pointers.
type evidenceCache string

// sources returns the evidence in one file, and whether it had to be parsed.
func (c evidenceCache) sources(path string) ([]Source, bool, error) {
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
	sum := sha256.Sum256([]byte(absolute))
	name, stamp := "path-"+hex.EncodeToString(sum[:16]), fsx.StampOf(info)
	var p pointer
	if c.load(name, &p) && p.Version == cacheVersion && p.Stamp == stamp {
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
		c.save(hash, entry{cacheVersion, sources})
	}
	if stamp.Newest() < began.Add(-settled).UnixNano() {
		c.save(name, pointer{cacheVersion, stamp, hash})
	}
	return sources, !known, nil
}

func extract(r io.Reader, path string) ([]Source, error) {
	conversations, err := transcript.Read(r, path)
	otherFile := fault.Code(err) == transcript.CodeNotConversation && !transcript.File{Path: path}.NamedAsTranscript()
	if otherFile || errors.Is(err, transcript.ErrEmpty) {
		return nil, nil
	}
	var sources []Source
	for _, c := range conversations {
		sources = append(sources, Source{Evidence: evidence.Extract(c, evidence.Options{}), Origin: origin(c)})
	}
	return sources, err
}

// origin is a digest of how a conversation opens.
func origin(c *transcript.Conversation) string {
	const opening = 4
	digest := sha256.New()
	for _, e := range c.Events[:min(len(c.Events), opening)] {
		said := e.ID + "\x00" + e.Time.UTC().String() + "\x00" + e.Text + "\x00"
		if e.Call != nil {
			said += e.Call.Command + e.Call.Path
		}
		digest.Write([]byte(said))
		if e.ID != "" && !e.Time.IsZero() { // one such event tells it from any other
			break
		}
	}
	return hex.EncodeToString(digest.Sum(nil)[:12])
}

func (c evidenceCache) entry(hash string) ([]Source, bool) {
	var e entry
	ok := c.load(hash, &e) && e.Version == cacheVersion
	for _, s := range e.Sources {
		ok = ok && s.Evidence != nil
	}
	return e.Sources, ok
}

func (c evidenceCache) load(name string, into any) bool {
	path := filepath.Join(string(c), name+".json")
	data, err := fsx.ReadFile(path, maxEntry)
	if err != nil || json.Unmarshal(data, into) != nil {
		return false
	}
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // pruning goes by age
	}
	return true
}

// save may fail, which costs only time. The folder is private, as transcripts are.
func (c evidenceCache) save(name string, value any) {
	if data, err := json.Marshal(value); err == nil && os.MkdirAll(string(c), 0o700) == nil {
		_ = fsx.WriteCache(filepath.Join(string(c), name+".json"), data)
	}
}
