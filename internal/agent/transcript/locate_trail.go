package transcript

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/diskcache"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A trail is where a conversation of Claude Code or Codex was held.
type trail struct {
	Stamp    fsx.Stamp
	Dirs     []string // that the agent worked in, in order
	Skills   []string // the folders of the skills that it loaded
	SubAgent bool

	// What git said of the first folder.
	Branch, Commit, Remote string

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
			trails[i].err = trails[i].read(file.Path)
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

func (t *trail) read(path string) error {
	file, _, err := fsx.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	content, err := unpacked(file)
	if err != nil {
		return err
	}
	defer content.Close()

	lines := splitter{in: bufio.NewReaderSize(text.NewReader(content), 32<<10)}
	seen := map[string]bool{}
	for {
		line, err := lines.next()
		if strings.Contains(line, `"cwd"`) || strings.Contains(line, `\"workdir\"`) {
			t.add(line, seen)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// add takes folders only from a record's own fields, never from a tool's output.
func (t *trail) add(line string, seen map[string]bool) {
	const (
		maxFolders = 10_000
		maxPath    = 4 << 10
		skillLead  = "Base directory for this skill: "
	)

	appendNew := func(list []string, dir string) []string {
		if dir == "" || seen[dir] || len(dir) > maxPath || len(seen) >= maxFolders {
			return list
		}

		dir = strings.Clone(dir)
		seen[dir] = true
		return append(list, dir)
	}

	record := gjson.Parse(line)
	dir := record.Get("cwd").Str
	if dir == "" {
		dir = codexDir(record.Get("payload"))
	}

	if len(t.Dirs) == 0 {
		t.SubAgent = record.Get("payload.source.subagent").Exists()
		t.Branch = start(cmp.Or(record.Get("gitBranch").Str, record.Get("payload.git.branch").Str), maxName)
		t.Commit = start(record.Get("payload.git.commit_hash").Str, maxName)
		t.Remote = remoteDigest(record.Get("payload.git.repository_url").Str)
	}

	t.Dirs = appendNew(t.Dirs, dir)

	if strings.Contains(line, skillLead) && record.Get("isMeta").Bool() {
		first, _, _ := strings.Cut(textOf(record.Get("message.content")), "\n")
		if folder, found := strings.CutPrefix(first, skillLead); found {
			t.Skills = appendNew(t.Skills, folder)
		}
	}
}

// codexDir is the folder of a session, a turn or a command.
func codexDir(payload gjson.Result) string {
	dir := cmp.Or(payload.Get("cwd").Str, payload.Get("item.cwd").Str, gjson.Get(payload.Get("arguments").Str, "workdir").Str)
	if !strings.HasPrefix(dir, "file://") {
		return dir
	}

	address, err := url.Parse(dir)
	if err != nil {
		return ""
	}
	if drive := strings.TrimPrefix(address.Path, "/"); filepath.VolumeName(drive) != "" {
		return filepath.FromSlash(drive)
	}
	return filepath.FromSlash(address.Path)
}

// remoteDigest stands for a remote's address, which may hold a token.
func remoteDigest(address string) string {
	if address == "" {
		return ""
	}
	return sha256Hex(address)
}

func sha256Hex(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }
