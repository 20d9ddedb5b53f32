package audit

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/gitx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// exportRef writes the repository at ref under scratch, and returns the
// project's folder there. Git gets an index of its own, so the user's is untouched.
func exportRef(ctx context.Context, root, ref, scratch string) (string, error) {
	git := func(dir string, args ...string) (string, error) {
		cmd := gitx.Command(ctx, dir, append([]string{"-c", "core.sparseCheckout=false",
			"-c", "core.splitIndex=false", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
		var stderr bytes.Buffer
		cmd.Stderr = &stderr
		cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+filepath.Join(scratch, "index"))
		out, err := cmd.Output()
		if err != nil {
			return "", fault.New(fault.Git, "cannot read %q from git: %s", ref, text.Line(fmt.Sprint(stderr.String(), " (", err, ")"))).
				WithHint("run this in a git repository that has the ref; a shallow clone needs: git fetch")
		}
		return strings.TrimSuffix(string(out), "\n"), nil
	}

	top, err := git(root, "rev-parse", "--show-toplevel")
	if err != nil {
		return "", err
	}

	prefix, err := git(root, "rev-parse", "--show-prefix")
	if err != nil {
		return "", err
	}

	tree, err := git(root, "rev-parse", "--verify", ref+"^{tree}")
	if err != nil {
		return "", err
	}

	// As deep as the original, so that a source such as ../skills stays in scratch.
	mirror := filepath.Join(scratch, "tree", strings.TrimPrefix(top, filepath.VolumeName(top)))
	if _, err := git(top, "read-tree", tree); err != nil {
		return "", err
	}
	if _, err := git(top, "checkout-index", "--all", "--prefix="+filepath.ToSlash(mirror)+"/"); err != nil {
		return "", err
	}
	return fsx.ResolveWithin(scratch, filepath.Join(mirror, prefix))
}

// lendSources links in the relative sources and folder registries that the
// exported manifest names but git does not hold.
func lendSources(root, exported, scratch string) error {
	manifest, err := fsx.ReadFile(filepath.Join(exported, "shelf.toml"), 16<<20)
	if err != nil {
		return err
	}

	location := regexp.MustCompile(`\b(?:path|registry|oci|git)\s*=\s*["']([^"'\n]+)["']`)
	for _, match := range location.FindAllStringSubmatch(text.Decode(manifest), -1) {
		original := filepath.Join(root, match[1])
		link, err := fsx.ResolveWithin(scratch, filepath.Join(exported, match[1]))
		if err != nil || fsx.Exists(link) || !fsx.Exists(original) {
			continue // the install names any source that it lacks
		}
		if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
			return err
		}
		if err := os.Symlink(original, link); err != nil {
			return err
		}
	}

	return nil
}
