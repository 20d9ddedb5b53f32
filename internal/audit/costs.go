package audit

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/diskcache"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

const localTokenizer = "o200k"

type cost struct {
	Tokens   index.Tokens `json:"tokens"`
	Sections []Section    `json:"sections,omitempty"`
}

// costs remembers one project's counts, so that a second audit loads no vocabulary.
type costs struct {
	counter *Counter
	load    func(dir string) (*skill.Bundle, error)
	cache   diskcache.Entry
	settled int64 // a file changed after this could change again unseen

	mu          sync.Mutex
	known, used map[string]cost
	counted     bool
}

func openCosts(opts Options) *costs {
	c := &costs{counter: opts.Counter, load: skill.LoadAsIs, used: map[string]cost{}, settled: time.Now().Add(-20 * time.Millisecond).UnixNano()}
	if opts.Cache == "" || opts.Folder != "" { // an author's files also depend on what git ignores
		return c
	}

	owner := opts.Root
	if c.counter != nil {
		owner += "\x00" + c.counter.Name
	}

	c.cache = diskcache.At(opts.Cache, "audit-v1", diskcache.Key(owner))
	c.known, _ = diskcache.Load[map[string]cost](c.cache, 64<<20)
	return c
}

// save ignores failure, which costs only time.
func (c *costs) save() {
	if c.counted {
		_ = diskcache.Save(c.cache, c.used)
	}
}

// remembered counts afresh, and keeps nothing, for an empty key.
func (c *costs) remembered(key string, count func() (cost, error)) (found cost, err error) {
	found, ok := c.known[key]
	if !ok {
		found, err = count()
		if err != nil || key == "" {
			return found, err
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.used[key], c.counted = found, c.counted || !ok
	return found, nil
}

func (c *costs) count(ctx context.Context, text string) (int, error) {
	if c.counter == nil || text == "" {
		return index.Count(text), ctx.Err()
	}
	return c.counter.count(ctx, text)
}

// ofText never asks the counter: instruction files, memories, notes and paths
// may be private, so they do not leave the machine.
func (c *costs) ofText(text string) int {
	key := fmt.Sprintf("%s:%x", localTokenizer, sha256.Sum256([]byte(text)))
	found, _ := c.remembered(key, func() (cost, error) {
		return cost{Tokens: index.Tokens{Body: index.Count(text)}}, nil
	})
	return found.Tokens.Body
}

// ofSkill may leave out the skill's other files, unless withResources is set.
func (c *costs) ofSkill(ctx context.Context, entry index.Entry, stamp string, withResources bool) (cost, error) {
	key := stamp
	if _, whole := c.known[stamp]; stamp != "" && !whole && !withResources {
		key += ":no-resources"
	}

	return c.remembered(key, func() (found cost, err error) {
		bundle, err := c.load(entry.Dir)
		if err != nil { // an agent still reads the body of a skill that cannot be packed
			head := *entry.Head
			if head.Body, err = entry.Body(); err != nil {
				return found, err
			}
			bundle = &skill.Bundle{Skill: &head}
		}

		if !withResources {
			bundle.Files = nil
		}

		found.Tokens = index.Measure(bundle)
		found.Sections = sectionsToMove(bundle.Skill, found.Tokens.Body)
		if c.counter == nil {
			return found, ctx.Err()
		}
		return c.recount(ctx, entry, bundle, found)
	})
}

// recount asks the counter, and scales the sections by what it says of the body.
func (c *costs) recount(ctx context.Context, entry index.Entry, bundle *skill.Bundle, local cost) (found cost, err error) {
	entry.Shelved = false
	if !bundle.Hidden {
		if found.Tokens.Index, err = c.count(ctx, index.Listing([]index.Entry{entry}, index.ListingOptions{})); err != nil {
			return found, err
		}
	}

	if found.Tokens.Body, err = c.count(ctx, bundle.Body); err != nil {
		return found, err
	}

	for _, file := range bundle.Files {
		if file.Path != bundle.Document && utf8.Valid(file.Data) {
			n, err := c.count(ctx, string(file.Data))
			if err != nil {
				return found, err
			}
			found.Tokens.Resources += n
		}
	}

	for _, section := range local.Sections {
		section.Tokens = section.Tokens * found.Tokens.Body / local.Tokens.Body
		found.Sections = append(found.Sections, section)
	}
	return found, nil
}

// A survey is what one walk of a skill's folder shows.
type survey struct {
	stamp string // changes with any file; empty where it cannot be relied on
	alone bool   // no other skill can lie beneath it
}

func (c *costs) survey(entry index.Entry) survey {
	facts, newest, alone := []byte(entry.Name+"\x00"+entry.Dir), int64(0), true
	err := fsx.Walk(entry.Dir, func(name string) bool { return !fsx.Litter(name) }, func(path string, stamp fsx.Stamp) {
		if stamp.Mode&fs.ModeSymlink != 0 { // it counts as what it leads to
			stamp, alone = fsx.StampAt(filepath.Join(entry.Dir, path)), false
		}
		if dir, name := filepath.Split(path); dir != "" && strings.EqualFold(name, skill.FileName) {
			alone = false
		}
		facts, newest = stamp.Append(append(append(facts, 0), path...)), max(newest, stamp.Newest())
	})

	if err != nil || newest > c.settled {
		return survey{}
	}

	sum := sha256.Sum256(facts)
	return survey{hex.EncodeToString(sum[:16]), alone}
}
