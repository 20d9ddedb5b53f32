package locate

import (
	"github.com/shelf-skills/shelf/internal/agent/transcript"

	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/gitx"
)

// A repository is the git repository that a project is in.
type repository struct {
	top    string // of this worktree
	prefix string // from there to the project
	common string // the git folder that all worktrees share

	// These ask git once, and give nothing if it fails.
	branches, remotes func() []string
	commits           map[string]bool // answers of hasCommit
}

// findRepository returns nil if root is in none.
func findRepository(ctx context.Context, root string) *repository {
	top := root
	for gitDirOf(top) == "" {
		if top == filepath.Dir(top) {
			return nil
		}
		top = filepath.Dir(top)
	}

	r := &repository{top: top, common: gitDirOf(top), commits: map[string]bool{}}
	r.prefix, _ = filepath.Rel(top, root) // top is root or above it
	if common, err := fsx.ReadFile(filepath.Join(r.common, "commondir"), maxPathFile); err == nil {
		r.common = pathIn(r.common, string(common))
	}

	ask := func(args ...string) func() []string {
		return sync.OnceValue(func() []string {
			out, _ := gitx.Command(ctx, top, args...).Output()
			return strings.Fields(string(out))
		})
	}

	r.branches = ask("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
	r.remotes = ask("config", "--get-regexp", `^remote\..*\.url$`)
	return r
}

// maxPathFile bounds a file that holds one path.
const maxPathFile = 1 << 16

// gitDirOf is the git folder of the worktree whose top is dir, or "".
func gitDirOf(dir string) string {
	path := filepath.Join(dir, ".git")
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return realPath(path)
	}

	data, _ := fsx.ReadFile(path, maxPathFile)
	target, found := strings.CutPrefix(string(data), "gitdir:")
	if !found {
		return ""
	}
	return pathIn(dir, target)
}

// pathIn resolves a path that git wrote in a file in dir.
func pathIn(dir, written string) string {
	path := filepath.FromSlash(strings.TrimSpace(written))
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return realPath(path)
}

// worktrees lists the tops of the other worktrees, with those that were deleted
// but that git still remembers.
func (r *repository) worktrees(ctx context.Context) ([]string, error) {
	if !fsx.Exists(filepath.Join(r.common, "worktrees")) {
		return nil, nil
	}

	out, err := gitx.Command(ctx, r.top, "worktree", "list", "--porcelain").Output()
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		reason, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return nil, fmt.Errorf("%w: %s", err, reason)
	}

	if err != nil {
		return nil, err
	}

	var tops []string
	for line := range strings.Lines(string(out)) {
		path, found := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "worktree ")
		if !found {
			continue
		}

		// By now the path may hold another project, and a copied repository
		// lists the worktrees of its original.
		top := realPath(filepath.FromSlash(path))
		gitDir := gitDirOf(top)
		pointsBack := gitDir != "" && fsx.Within(r.common, gitDir)
		isOurs := pointsBack || isGone(top)
		if top != r.top && isOurs {
			tops = append(tops, top)
		}
	}

	return tops, nil
}

func isGone(dir string) bool {
	_, err := os.Lstat(dir)
	return errors.Is(err, fs.ErrNotExist)
}

// couldBeRemovedWorktree reports whether dir is gone, and lay where the project
// would in a worktree.
func (r *repository) couldBeRemovedWorktree(dir string) bool {
	if r == nil || !filepath.IsAbs(dir) || !isGone(dir) {
		return false
	}

	// A deleted folder of a checkout that still stands belongs to that checkout.
	parent := filepath.Dir(dir)
	for isGone(parent) && parent != filepath.Dir(parent) {
		parent = filepath.Dir(parent)
	}

	for ; parent != filepath.Dir(parent) && !fsx.Within(parent, r.top); parent = filepath.Dir(parent) {
		if gitDirOf(parent) != "" {
			return false
		}
	}

	return r.prefix == "." || strings.Contains(filepath.ToSlash(dir)+"/", "/"+filepath.ToSlash(r.prefix)+"/")
}

// hasCommit reports whether a checkout of this commit, whose remote has this
// digest, was one of this repository. A fork has the commit too, but another remote.
func (r *repository) hasCommit(ctx context.Context, commit, remote string) bool {
	const shortest = 40

	isHash := len(commit) >= shortest && strings.Trim(commit, "0123456789abcdef") == ""
	if !isHash {
		return false
	}

	sameRemote := slices.ContainsFunc(r.remotes(), func(address string) bool { return transcript.RemoteDigest(address) == remote })
	neitherHasOne := remote == "" && len(r.remotes()) == 0
	if !sameRemote && !neitherHasOne {
		return false
	}

	found, known := r.commits[commit]
	if !known {
		git := gitx.Command(ctx, r.top, "-c", "protocol.allow=never", "cat-file", "-e", commit)
		git.Env = append(git.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=") // a partial clone would fetch it
		found = git.Run() == nil
		r.commits[commit] = found
	}
	return found
}

// hasTopicBranch leaves out the names that most repositories have.
func (r *repository) hasTopicBranch(name string) bool {
	common := []string{"", "main", "master", "trunk", "develop", "dev"}
	return !slices.Contains(common, name) && slices.Contains(r.branches(), name)
}
