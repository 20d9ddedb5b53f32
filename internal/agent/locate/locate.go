// Package locate finds the files that hold agents' conversations.
//
// [Find] searches every agent's store for the conversations of one project, and
// names whatever it could not read. [Walk] lists a path that the user gave.
// Package transcript reads the files.
package locate

import (
	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/agent/transcript"

	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/diskcache"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// A Search says whose conversations to find.
type Search struct {
	Project string
	Home    string // the user's home folder
	Cache   string // the user's cache folder; without it, every transcript is read afresh
}

// Found is what the agents keep of a project.
type Found struct {
	Files  []File // newest first
	Unread []Unread
}

// Find finds the conversations that were held in a project or beneath it, in
// any of its git worktrees, wherever each began.
func Find(ctx context.Context, search Search) (Found, error) {
	dir, err := filepath.Abs(search.Project)
	if err != nil {
		return Found{}, err
	}

	l := &locator{cache: search.Cache}
	l.project, err = openProject(ctx, dir)
	if err != nil {
		l.Unread = append(l.Unread, Unread{
			Path:    dir,
			Problem: "the worktrees of " + dir + " could not be listed: " + err.Error(),
			Hint:    "make `git worktree list` work there",
		})
	}

	for _, a := range agent.All() {
		for _, store := range a.Transcripts {
			if folder := store.Folder(search.Home); folder != "" {
				l.search(ctx, store.Layout, folder)
			}
		}
	}

	l.Files = newestFirst(l.Files)
	return l.Found, ctx.Err()
}

// A locator is one search under way. It has a method for each layout of store.
type locator struct {
	*project
	Found
	cache string
}

func (l *locator) search(ctx context.Context, layout agent.Layout, store string) {
	switch layout {
	case agent.ClaudeLayout:
		l.claude(ctx, store)
	case agent.CodexLayout:
		l.codex(ctx, store)
	case agent.GeminiLayout:
		l.gemini(ctx, store)
	case agent.CursorLayout:
		l.cursor(ctx, store)
	case agent.OpenCodeLayout:
		l.openCode(ctx, store)
	default:
		l.Unread = append(l.Unread, Unread{Path: store, Problem: "the layout of " + store + " is not known", Hint: "name its transcripts yourself"})
	}
}

const doubtShared = "it began elsewhere, and worked in another project too"

// belongs reports whether a conversation is the project's, by where it was held.
func (l *locator) belongs(ctx context.Context, file File, t trail) (File, bool) {
	file.SubAgent = file.SubAgent || t.SubAgent
	if len(t.Dirs) == 0 {
		return file, false
	}

	switch began := t.Dirs[0]; {
	case l.contains(began):
	case slices.ContainsFunc(t.Dirs, l.contains):
		if slices.ContainsFunc(t.Dirs, l.inOtherProject) {
			file.Doubt = doubtShared
		}
	case slices.ContainsFunc(t.Skills, l.contains):
		file.Doubt = "it used a skill of this project, but was held elsewhere"
	case !l.repo.couldBeRemovedWorktree(began):
		return file, false
	case t.Commit != "":
		return file, l.repo.hasCommit(ctx, t.Commit, t.Remote)
	case l.repo.hasTopicBranch(t.Branch):
		file.Doubt = "its folder is gone, and only a branch's name ties it to this project"
	default:
		return file, false
	}

	return file, true
}

// isInsideOrAbove reports whether dir is in the project or above it.
func (l *locator) isInsideOrAbove(dir string) bool {
	return l.contains(dir) || slices.ContainsFunc(l.paths(), func(root string) bool { return fsx.Within(dir, root) })
}

// reportUnplaced reports a file that does not say where it was held, unless nothing was said in it.
func (l *locator) reportUnplaced(file File) {
	_, err := transcript.ReadFile(file.Path)
	if errors.Is(err, transcript.ErrEmpty) || isGone(file.Path) {
		return
	}
	if err == nil {
		err = errors.New("it does not say which folder it was held in")
	}

	l.Unread = append(l.Unread, file.Unread(err))
}

// reportCutShort reports a file that began above the project, and may have moved in
// past the point where reading failed.
func (l *locator) reportCutShort(file File, t trail) {
	if t.err != nil && l.isInsideOrAbove(t.Dirs[0]) {
		l.Unread = append(l.Unread, file.Unread(t.err))
	}
}

// entries lists the paths in a store, which need not exist.
func (l *locator) entries(store string) (paths []string) {
	entries, err := os.ReadDir(store)
	if err != nil && !isGone(store) {
		l.Unread = append(l.Unread, unreadable(store, err))
	}

	for _, entry := range entries {
		paths = append(paths, filepath.Join(store, entry.Name()))
	}
	return paths
}

// folders is entries, without plain files.
func (l *locator) folders(store string) []string {
	return slices.DeleteFunc(l.entries(store), func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.IsDir()
	})
}

func (l *locator) cacheOf(store string) diskcache.Entry {
	return diskcache.At(l.cache, "trails-v1", diskcache.Key(store)).Private()
}
