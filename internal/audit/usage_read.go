package audit

import (
	"github.com/shelf-skills/shelf/internal/agent"

	"github.com/shelf-skills/shelf/internal/agent/locate"

	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/diskcache"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A usageLog is what counting needs of one conversation. It holds none of its text.
type usageLog struct {
	Agent    string
	Listed   map[string]int // as in [transcript.Conversation]
	Requests int
	Events   []mark
	Uses     []loggedUse
	Missing  string // what of it could not be read
}

type mark struct {
	Key  uint64 `json:"k"` // the same in a resumed copy
	Time int64  `json:"t"` // in Unix seconds
}

type loggedUse struct {
	mark
	Skill    string
	Inferred bool
	Command  bool // a slash command, which counts only if a skill has its name
}

// readLogs gives the newest first.
func (r *run) readLogs(ctx context.Context) ([]usageLog, error) {
	files, err := r.transcripts(ctx)
	if err != nil {
		return nil, err
	}

	logs, failures := make([][]usageLog, len(files)), make([]error, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4)) // each reader may hold a long record
	for i, file := range files {
		group.Go(func() error {
			if ctx.Err() == nil {
				logs[i], failures[i] = cachedLogs(r.Cache, file)
			}
			return ctx.Err()
		})
	}

	if err := group.Wait(); err != nil {
		return nil, err
	}

	for i, file := range files {
		failure := failures[i]
		switch {
		case failure == nil:
			if missing := logs[i][0].Missing; missing != "" {
				r.noteUnread(file.Unread(errors.New(missing)))
			}
		case slices.Contains(r.History.Paths, file.Path):
			return nil, failure
		case r.holdsNoConversation(file, failure):
			r.Usage.Skipped++
		default:
			r.noteUnread(file.Unread(failure))
		}
	}

	return slices.Concat(logs...), nil
}

// holdsNoConversation reports whether a file that failed can hide no use.
func (r *run) holdsNoConversation(file locate.File, failure error) bool {
	if errors.Is(failure, transcript.ErrEmpty) || errors.Is(failure, fs.ErrNotExist) {
		return true
	}

	// A folder that the user names may hold anything; an agent's store does not.
	expected := len(r.History.Paths) == 0 || file.NamedAsTranscript()
	code := fault.CodeOf(failure)
	return !expected && (code == fault.NotAConversation || code == fault.NoUsage)
}

// noteUnread ignores what was last written before the period.
func (r *run) noteUnread(unread locate.Unread) {
	if !unread.Modified.IsZero() && unread.Modified.Before(r.History.Since) {
		return
	}

	const shown = 10

	r.Usage.Unread = append(r.Usage.Unread, unread)
	if len(r.Usage.Unread) <= shown {
		r.Warnings = append(r.Warnings, "uses may be missing: "+unread.String())
	} else if len(r.Usage.Unread) == shown+1 {
		r.Warnings = append(r.Warnings, "more could not be read; shelf audit --json names all")
	}
}

func (r *run) transcripts(ctx context.Context) (files []locate.File, err error) {
	if len(r.History.Paths) == 0 {
		found, err := locate.Find(ctx, locate.Search{Project: r.Root, Home: r.Home, Cache: r.Cache})
		if err != nil {
			return nil, err
		}

		files = found.Files
		for _, unread := range found.Unread {
			r.noteUnread(unread)
		}
	}

	for _, path := range r.History.Paths {
		found, err := locate.Walk(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}

	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file locate.File) bool {
		again := seen[file.Path]
		seen[file.Path] = true
		return again || file.Modified.Before(r.History.Since)
	}), nil
}

type cachedTranscript struct {
	Stamp fsx.Stamp
	Build string // another build may read the file differently
	Logs  []usageLog
}

// cachedLogs ignores failures of the cache, which cost only time.
func cachedLogs(cache string, file locate.File) ([]usageLog, error) {
	info, statErr := os.Stat(file.Path)
	path, absErr := filepath.Abs(file.Path)
	if cache == "" || statErr != nil || absErr != nil || !info.Mode().IsRegular() {
		return readUsage(file)
	}

	now, fresh := time.Now(), cachedTranscript{Stamp: fsx.StampOf(info)}
	if build, ok := debug.ReadBuildInfo(); ok {
		fresh.Build = build.Main.Version
	}

	entry := diskcache.At(cache, "usage-v3", diskcache.Key(path))
	known, _ := diskcache.Load[cachedTranscript](entry, 64<<20)
	upToDate := known.Stamp == fresh.Stamp && known.Build == fresh.Build
	if upToDate && len(known.Logs) > 0 {
		return known.Logs, nil
	}

	var err error
	if fresh.Logs, err = readUsage(file); err != nil {
		return nil, err
	}

	// A file that changed just now could change again and keep its stamp.
	if fresh.Stamp.Newest() < now.Add(-20*time.Millisecond).UnixNano() {
		_ = diskcache.Save(entry, fresh)
	}
	return fresh.Logs, nil
}

func readUsage(file locate.File) (logs []usageLog, err error) {
	conversations, err := transcript.ReadFile(file.Path)
	if err != nil {
		return nil, err
	}

	for _, c := range conversations {
		if showsUses(c) {
			logs = append(logs, logOf(c, file.Modified))
		}
	}

	if len(logs) == 0 {
		return nil, fault.New(fault.NoUsage, "%s does not record which skills were used", file.Path).WithHint("name an agent's own transcript, not a chat's export or pasted text")
	}
	return logs, nil
}

// showsUses reports whether a skill's absence from a conversation means anything.
func showsUses(c *transcript.Conversation) bool {
	_, fromAgent := agent.Find(c.Format)
	return fromAgent || len(c.Uses) > 0
}

// logOf dates by the file whatever has no time of its own.
func logOf(c *transcript.Conversation, modified time.Time) usageLog {
	markOf := func(what, id string, position int, at time.Time) mark {
		const uniqueID = 16 // a shorter ID may be a counter that each conversation restarts

		key := fnv.New64a()
		switch {
		case len(id) >= uniqueID:
			fmt.Fprintln(key, what, id)
		case id != "" && !at.IsZero():
			fmt.Fprintln(key, what, id, at.UnixNano())
		case id != "":
			fmt.Fprintln(key, what, id, c.ID)
		case !at.IsZero():
			fmt.Fprintln(key, what, c.ID, at.UnixNano())
		default:
			fmt.Fprintln(key, what, c.Hash, c.ID, position)
		}

		if at.IsZero() {
			at = modified
		}
		return mark{key.Sum64(), at.Unix()}
	}

	log := usageLog{Agent: c.Format, Listed: c.Listed, Requests: c.Requests}
	if c.Damaged > 0 {
		log.Missing = text.Count(c.Damaged, "record") + " in it could not be read, being damaged or over 64 MiB"
	} else if c.Dropped > 0 {
		log.Missing = "it is too long to read whole"
	}

	for i, event := range c.Events {
		log.Events = append(log.Events, markOf("", event.ID, i, event.Time))
		for _, name := range loadedBy(event.Call) {
			log.Uses = append(log.Uses, loggedUse{mark: markOf(name, event.ID, i, event.Time), Skill: name})
		}
	}

	for i, use := range slices.Concat(c.Uses, c.Commands) {
		if !use.Failed {
			log.Uses = append(log.Uses, loggedUse{markOf(use.Skill, use.ID, i, use.Time), use.Skill, use.Inferred, i >= len(c.Uses)})
		}
	}
	return log
}
