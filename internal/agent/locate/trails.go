package locate

import (
	"github.com/shelf-skills/shelf/internal/agent/transcript"

	"context"
	"crypto/sha256"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/diskcache"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// A trail is where a conversation was held, with the state of its file when that was read.
type trail struct {
	Stamp fsx.Stamp
	transcript.Trail

	err error // why the file could not be read to its end
}

// readTrails reads each file whole, since a conversation can move at any point.
// The cache, one file for each store, makes that a cost of changed files only.
func readTrails(ctx context.Context, files []File, cache diskcache.Entry) []trail {
	known, _ := diskcache.Load[map[string]trail](cache, 256<<20)

	settled := time.Now().Add(-2 * time.Second).UnixNano() // a newer file could change again unseen

	trails := make([]trail, len(files))
	changed := false
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4)) // each reader may hold a long record
	for i, file := range files {
		stamp := fsx.StampAt(file.Path)
		if cached, found := known[file.Path]; found && cached.Stamp == stamp {
			trails[i] = cached
			continue
		}

		changed = true
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}

			trails[i].Stamp = stamp
			trails[i].err = trails[i].Read(file.Path)
			return nil
		})
	}

	if group.Wait() == nil && changed {
		keep := map[string]trail{}
		for i, t := range trails {
			if t.err == nil && t.Stamp.Newest() < settled {
				keep[files[i].Path] = t
			}
		}

		_ = diskcache.Save(cache, keep) // failure costs only time
	}

	return trails
}

func sha256Hex(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }
