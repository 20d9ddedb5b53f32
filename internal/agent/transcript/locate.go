package transcript

import (
	"cmp"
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

// Locate finds the conversations that were held in a project or beneath it, in
// any of its git worktrees, wherever each began.
func Locate(ctx context.Context, search Search) (Found, error) {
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

	for _, store := range []struct {
		env, dir, sub string // env moves dir, which is in the home folder
		find          func(ctx context.Context, store string)
	}{
		{"CLAUDE_CONFIG_DIR", ".claude", "projects", l.claude},
		{"CODEX_HOME", ".codex", "sessions", l.codex},
		{"CODEX_HOME", ".codex", "archived_sessions", l.codex},
		{"GEMINI_CLI_HOME", "", ".gemini/tmp", l.gemini},
		{"", ".cursor", "projects", l.cursor},
		{"XDG_DATA_HOME", ".local/share", "opencode", l.openCode},
	} {
		moved := os.Getenv(store.env)
		if moved != "" || search.Home != "" {
			store.find(ctx, filepath.Join(cmp.Or(moved, filepath.Join(search.Home, store.dir)), store.sub))
		}
	}

	l.Files = newestFirst(l.Files)
	return l.Found, ctx.Err()
}

// A locator is one search under way. It has a method for each agent's store.
type locator struct {
	*project
	Found
	cache string
}

const doubtShared = "it began elsewhere, and worked in another project too"

// judge reports whether a conversation is the project's, by where it was held.
func (l *locator) judge(ctx context.Context, file File, t trail) (File, bool) {
	file.SubAgent = file.SubAgent || t.SubAgent
	if len(t.Dirs) == 0 {
		return file, false
	}

	switch began := t.Dirs[0]; {
	case l.holds(began):
	case slices.ContainsFunc(t.Dirs, l.holds):
		if slices.ContainsFunc(t.Dirs, l.inOtherProject) {
			file.Doubt = doubtShared
		}
	case slices.ContainsFunc(t.Skills, l.holds):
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

// mayLeadHere reports whether dir is in the project or above it.
func (l *locator) mayLeadHere(dir string) bool {
	return l.holds(dir) || slices.ContainsFunc(l.spellings(), func(root string) bool { return fsx.Within(dir, root) })
}

// unplaced reports a file that does not say where it was held, unless nothing was said in it.
func (l *locator) unplaced(file File) {
	_, err := ReadFile(file.Path)
	if errors.Is(err, ErrEmpty) || isGone(file.Path) {
		return
	}
	if err == nil {
		err = errors.New("it does not say which folder it was held in")
	}

	l.Unread = append(l.Unread, file.Unread(err))
}

// cutShort reports a file that began above the project, and may have moved in
// past the point where reading failed.
func (l *locator) cutShort(file File, t trail) {
	if t.err != nil && l.mayLeadHere(t.Dirs[0]) {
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
