package gitx

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A Listing is what git sees beneath a folder. Its paths are slash-separated
// and start there.
type Listing struct {
	Files      []string // all that is tracked or not ignored; a repository within is one path
	Submodules []string
}

// List asks git about dir, in one call. It returns nil if dir is in no repository.
func List(ctx context.Context, dir string) (*Listing, error) {
	cmd := Command(ctx, dir, "ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard")
	cmd.Env = append(slices.DeleteFunc(os.Environ(), NamesRepository), "LC_ALL=C")

	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		if bytes.Contains(exit.Stderr, []byte("not a git repository")) {
			return nil, nil
		}

		complaint, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return nil, errors.New(strings.TrimPrefix(complaint, "fatal: "))
	}

	if err != nil {
		return nil, err
	}

	listing := &Listing{}
	for record := range strings.FieldsFuncSeq(string(output), func(r rune) bool { return r == 0 }) {
		if untracked, ok := strings.CutPrefix(record, "? "); ok {
			listing.Files = append(listing.Files, strings.TrimSuffix(untracked, "/"))
			continue
		}

		// A tracked path follows a tag, a mode, an id and a stage.
		about, name, _ := strings.Cut(record, "\t")
		listing.Files = append(listing.Files, name)
		if strings.Contains(about, " 160000 ") {
			listing.Submodules = append(listing.Submodules, name)
		}
	}

	return listing, nil
}

// NamesRepository reports whether a variable would point git at another
// repository than the folder's own, as it does when shelf runs in a git hook.
func NamesRepository(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY":
		return true
	}
	return false
}
