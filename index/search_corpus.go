package index

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/rank"
)

// File times are coarse: a second edit this soon may leave the same stamp.
const clockTick = 20 * time.Millisecond

// A corpus is the searchable form of an Index.
type corpus struct {
	skills []watched // their SKILL.md, in the order of terms
	others []watched // whatever else could add a skill by changing
	terms  rank.Index
}

type watched struct {
	path    string
	stamp   fsx.Stamp // zero if nothing is there
	shelved bool
}

func unchanged(files []watched) bool {
	var changed atomic.Bool
	var checkers sync.WaitGroup
	for part := range slices.Chunk(files, len(files)/runtime.GOMAXPROCS(0)+1) {
		checkers.Go(func() {
			var stamper fsx.Stamper
			defer stamper.Close()
			if slices.ContainsFunc(part, func(w watched) bool { return stamper.At(w.path) != w.stamp }) {
				changed.Store(true)
			}
		})
	}

	checkers.Wait()
	return !changed.Load()
}

// corpus returns the cached corpus, brought up to date.
func (ix *Index) corpus() (*corpus, error) {
	entry := ix.cacheEntry()
	old := readCorpus(entry)
	if old.terms != nil && unchanged(old.others) && unchanged(old.skills) {
		return old, nil
	}

	c, err := ix.refresh(old)
	if err == nil {
		_ = entry.Write(c.encode()) // without a cache, search is only slower
	}
	return c, err
}

// refresh scans again, and reads the bodies that changed.
func (ix *Index) refresh(old *corpus) (*corpus, error) {
	began := time.Now()
	catalog, err := ix.Scan()
	if err != nil {
		return nil, err
	}

	watch := func(path string, shelved bool) watched {
		stamp := fsx.StampAt(path)
		if at := stamp.Newest(); at > began.Add(-clockTick).UnixNano() && at <= time.Now().UnixNano() {
			stamp.Size = -1 // too fresh to trust: look again next time
		}
		return watched{path, stamp, shelved}
	}

	offered := catalog.Offered(true)
	current, pending, dirs := make([]watched, len(offered)), map[watched]bool{}, map[string]bool{}
	for i, entry := range offered {
		current[i] = watch(entry.Path, entry.Shelved)
		pending[current[i]], dirs[entry.Dir] = true, true
	}

	c := &corpus{}
	for _, place := range ix.places {
		ix.visitUnseenPaths(place, 0, dirs, func(path string) { c.others = append(c.others, watch(path, false)) })
	}

	var keep []int
	for i, w := range old.skills {
		if pending[w] && w.stamp.Size >= 0 {
			keep, c.skills = append(keep, i), append(c.skills, w)
			delete(pending, w)
		}
	}

	c.terms = old.terms.Update(keep, func(yield func(rank.Document) bool) {
		for i, entry := range offered {
			if !pending[current[i]] {
				continue
			}

			body, _ := entry.Body() // a skill with an unreadable body is still found by its description
			c.skills = append(c.skills, current[i])
			if !yield(rank.Document{Title: entry.Name, Summary: entry.Description + "\n" + entry.Head.WhenToUse, Body: body}) {
				return
			}
		}
	})

	return c, nil
}

// visitUnseenPaths visits the paths at and beneath dir where an edit could make
// a skill appear, other than those in seen.
func (ix *Index) visitUnseenPaths(dir string, depth int, seen map[string]bool, visit func(path string)) {
	visit(dir)
	if name, _, err := document(dir); err == nil && depth > 0 {
		visit(filepath.Join(dir, name))
		return
	}

	resolved, err := ix.follow(dir)
	if err != nil || depth == maxDepth || seen[resolved] {
		return
	}

	seen[resolved] = true
	children, _ := os.ReadDir(dir) // the scan has warned of it
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		mayBeSkill := !child.Type().IsRegular() && !fsx.Litter(child.Name())
		if mayBeSkill && !seen[path] {
			ix.visitUnseenPaths(path, depth+1, seen, visit)
		}
	}
}
