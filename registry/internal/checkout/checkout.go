// Package checkout tells which repository, folder and commit a skill on disk comes from.
package checkout

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/gitx"
	"github.com/shelf-skills/shelf/skill"
)

// An Origin holds as much as is known to be true, and nothing about the local machine.
type Origin struct {
	Address string
	Path    string // from the top of the repository
	Commit  string // the last one that changed the skill
	Subject string

	Uncommitted bool // there is no Commit, because the files differ from it
}

// A Finder reads each repository once. The zero value is ready, and safe for concurrent use.
type Finder struct {
	repositories sync.Map // a top folder to its func() *repository
}

// A repository is a checkout as it was when it was read.
type repository struct {
	top      string
	address  string
	blobs    map[string]string // the object id of each path in HEAD
	paths    []string          // the same paths, sorted
	modified []string          // the tracked paths that differ from HEAD, sorted
}

// Locate returns the address of dir's repository and dir's path in it, or nothing outside one.
func (f *Finder) Locate(ctx context.Context, dir string) (address, path string) {
	repo, path := f.open(ctx, dir)
	if repo == nil {
		return "", ""
	}
	return repo.address, path
}

// Find describes the skill that was loaded from dir as files.
func (f *Finder) Find(ctx context.Context, dir string, files []skill.File) Origin {
	repo, folder := f.open(ctx, dir)
	if repo == nil {
		return Origin{}
	}

	// A folder that was never committed has a path only on this machine.
	if !holdsUnder(repo.paths, folder) {
		return Origin{Address: repo.address, Uncommitted: true}
	}

	origin := Origin{Address: repo.address, Path: folder}
	paths, same := repo.committedPaths(folder, files)
	if !same {
		origin.Uncommitted = true
		return origin
	}

	output, err := repo.git(ctx, append([]string{"rev-list", "-1", "--format=%s", "HEAD", "--"}, paths...)...)
	if err == nil {
		header, subject, _ := strings.Cut(output, "\n")
		origin.Commit, origin.Subject = strings.TrimPrefix(header, "commit "), strings.TrimSpace(subject)
	}
	return origin
}

// open returns nil if dir is in no repository that git can read.
func (f *Finder) open(ctx context.Context, dir string) (*repository, string) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, ""
	}

	dir = fsx.RealPath(dir)
	top := dir
	for !fsx.Exists(filepath.Join(top, ".git")) {
		if filepath.Dir(top) == top {
			return nil, ""
		}
		top = filepath.Dir(top)
	}

	once, _ := f.repositories.LoadOrStore(top, sync.OnceValue(func() *repository { return read(ctx, top) }))
	repo := once.(func() *repository)()
	if repo == nil {
		return nil, ""
	}
	return repo, repo.relative(dir)
}

func read(ctx context.Context, top string) *repository {
	repo := &repository{top: top, blobs: map[string]string{}}
	status, err := repo.git(ctx, "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames")
	if err != nil {
		return nil
	}

	for _, record := range records(status) {
		repo.modified = append(repo.modified, record[min(len("XY "), len(record)):])
	}

	tree, _ := repo.git(ctx, "ls-tree", "-r", "-z", "HEAD") // a new repository has no HEAD
	for _, record := range records(tree) {
		about, path, _ := strings.Cut(record, "\t")
		repo.blobs[path] = about[strings.LastIndexByte(about, ' ')+1:]
		repo.paths = append(repo.paths, path)
	}

	slices.Sort(repo.modified)
	slices.Sort(repo.paths)
	repo.address = repo.remoteAddress(ctx)
	return repo
}

func (r *repository) git(ctx context.Context, args ...string) (string, error) {
	cmd := gitx.Command(ctx, r.top, append([]string{"--no-optional-locks", "--literal-pathspecs"}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), gitx.NamesRepository)

	output, err := cmd.Output()
	return strings.TrimSuffix(string(output), "\n"), err
}

func (r *repository) relative(file string) string {
	path, _ := filepath.Rel(r.top, file) // "" is in no commit
	return filepath.ToSlash(path)
}

func records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// holdsUnder reports whether any of the sorted paths is inside folder.
func holdsUnder(sorted []string, folder string) bool {
	if folder == "." {
		return len(sorted) > 0
	}

	i, _ := slices.BinarySearch(sorted, folder+"/")
	return i < len(sorted) && strings.HasPrefix(sorted[i], folder+"/")
}
