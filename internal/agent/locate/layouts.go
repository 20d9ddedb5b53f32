package locate

import (
	"github.com/shelf-skills/shelf/internal/agent"

	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// claude reads the working directories in each file. A folder's name says only where its
// conversations began, and app/v2 and app-v2 share one.
func (l *locator) claude(ctx context.Context, store string) {
	var files []File
	for _, folder := range l.folders(store) {
		found, unread := storeFiles(folder)
		files = append(files, slices.DeleteFunc(found, func(f File) bool { return !isLog(f.Path) })...)
		if l.claudeFolderIsNear(filepath.Base(folder)) {
			l.Unread = append(l.Unread, unread...)
		}
	}

	trails := readTrails(ctx, files, l.cacheOf(store))

	ours := map[string]File{}    // by the folder that a session's sub-agents write in
	foreign := map[string]bool{} // folders in which another project's conversation began
	visited := map[string]bool{} // folders in which one of this project's began
	var rest []int
	for i, file := range files {
		folder, session := claudeSession(store, file.Path)
		found, belongs := l.belongs(ctx, file, trails[i])
		if !belongs {
			beganElsewhere := len(trails[i].Dirs) > 0 && !l.isInsideOrAbove(trails[i].Dirs[0])
			foreign[folder] = foreign[folder] || beganElsewhere
			rest = append(rest, i)
			continue
		}

		l.Files = append(l.Files, found)
		visited[folder] = visited[folder] || l.contains(trails[i].Dirs[0])
		if !file.SubAgent {
			ours[session] = found
		}
	}

	for _, i := range rest {
		file := files[i]
		folder, session := claudeSession(store, file.Path)
		parent, hasParent := ours[session]
		placed := len(trails[i].Dirs) > 0
		isConversation := filepath.Base(filepath.Dir(file.Path)) == folder || strings.HasPrefix(filepath.Base(file.Path), "agent-")

		switch {
		case !isConversation: // such as a workflow's journal
		case hasParent:
			file.Doubt = parent.Doubt
			if slices.ContainsFunc(trails[i].Dirs, l.inOtherProject) {
				file.Doubt = doubtShared
			}
			l.Files = append(l.Files, file)
		case placed:
			l.reportCutShort(file, trails[i])
		case slices.ContainsFunc(l.paths(), func(dir string) bool { return agent.ClaudeSlug(dir) == folder }):
			l.Files = append(l.Files, file)
		case visited[folder], l.claudeFolderIsNear(folder) && !foreign[folder]:
			l.reportUnplaced(file)
		}
	}
}

// claudeSession gives the name of a file's folder in the store, and a key that a
// session shares with its sub-agents.
func claudeSession(store, path string) (folder, session string) {
	inside := strings.TrimPrefix(filepath.ToSlash(path), filepath.ToSlash(store)+"/")
	folder, inside, _ = strings.Cut(inside, "/")
	session, _, _ = strings.Cut(inside, "/")
	session, _, _ = strings.Cut(session, ".jsonl")
	return folder, folder + "/" + session
}

// claudeFolderIsNear reports whether a folder's name fits the project, a folder
// in it or one above it.
func (l *locator) claudeFolderIsNear(name string) bool {
	const longestSlug = 200 // a longer one is cut, and given a hash
	return slices.ContainsFunc(l.paths(), func(dir string) bool {
		slug := agent.ClaudeSlug(dir)
		beneath := strings.HasPrefix(name, slug[:min(len(slug), longestSlug)]+"-")
		return beneath || strings.HasPrefix(slug+"-", name+"-")
	})
}

// codex keeps all projects' rollouts together, so any that is unreadable may be this one's.
func (l *locator) codex(ctx context.Context, store string) {
	files, unread := storeFiles(store)
	l.Unread = append(l.Unread, unread...)

	files = slices.DeleteFunc(files, func(file File) bool {
		plain, compressed := strings.CutSuffix(file.Path, ".zst")
		beingCompressed := compressed && fsx.Exists(plain)
		return !isLog(file.Path) || beingCompressed
	})

	for i, t := range readTrails(ctx, files, l.cacheOf(store)) {
		file, belongs := l.belongs(ctx, files[i], t)
		switch {
		case belongs:
			l.Files = append(l.Files, file)
		case len(t.Dirs) == 0:
			l.reportUnplaced(file)
		default:
			l.reportCutShort(file, t)
		}
	}
}

// gemini knows a project's folder by its marker file or, from older versions, by its name.
func (l *locator) gemini(_ context.Context, store string) {
	var hashes map[string]string // of the project's folders
	for _, folder := range l.folders(store) {
		chats := filepath.Join(folder, "chats")
		marker := filepath.Join(folder, ".project_root")
		written, err := fsx.ReadFile(marker, maxPathFile)
		owner := strings.TrimSpace(string(written))

		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			l.Unread = append(l.Unread, unreadable(marker, err))
		case owner == "" && fsx.Exists(chats):
			if hashes == nil {
				hashes = l.foldersBy(sha256Hex)
			}
			owner = hashes[filepath.Base(folder)]
		}

		if !l.contains(owner) {
			continue
		}

		files, unread := storeFiles(chats)
		l.Unread = append(l.Unread, unread...)
		for _, file := range files {
			if isLog(file.Path) || filepath.Ext(file.Path) == ".json" {
				l.Files = append(l.Files, file)
			}
		}
	}
}

// cursor goes by the name of each folder, which is all that Cursor records. The
// name is ambiguous: app/v2 and app-v2 get the same one.
func (l *locator) cursor(_ context.Context, store string) {
	var slugs map[string]string // of the project's folders
	for _, folder := range l.folders(store) {
		if slugs == nil {
			slugs = l.foldersBy(cursorSlug)
		}
		if !l.contains(slugs[cursorSlug(filepath.Base(folder))]) {
			continue
		}

		files, unread := storeFiles(filepath.Join(folder, "agent-transcripts"))
		l.Unread = append(l.Unread, unread...)
		for _, file := range files {
			if isLog(file.Path) || filepath.Ext(file.Path) == ".txt" {
				file.Doubt = "Cursor does not record which folder it was held in"
				l.Files = append(l.Files, file)
			}
		}
	}
}

func cursorSlug(dir string) string {
	words := strings.FieldsFunc(agent.ClaudeSlug(dir), func(r rune) bool { return r == '-' })
	return strings.ToLower(strings.Join(words, "-"))
}

// foldersBy indexes the project's folders by the name that an agent gives each.
func (l *locator) foldersBy(name func(dir string) string) map[string]string {
	folders := map[string]string{}
	for _, dir := range l.subfolders() {
		folders[name(dir)] = dir
	}
	return folders
}
