package audit

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/tomldoc"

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

// linkSources links into the exported project the relative sources and folder
// registries that its manifest names but git does not hold.
func linkSources(root, exported, scratch string) error {
	manifest, err := fsx.ReadFile(filepath.Join(exported, "shelf.toml"), 16<<20)
	if err != nil {
		return err
	}

	doc, err := tomldoc.Parse(manifest)
	if err != nil {
		return err
	}

	for _, location := range sourceLocations(doc.Root) {
		original := filepath.Join(root, location)
		link, err := fsx.ResolveWithin(scratch, filepath.Join(exported, location))
		if err != nil || fsx.Exists(link) || !fsx.Exists(original) {
			continue // the install reports any source that is missing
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

// sourceLocations lists the values in a valid manifest that may be folders.
func sourceLocations(manifest *tomldoc.Value) []string {
	values := []*tomldoc.Value{manifest.Get("registry")}
	for _, entry := range manifest.Get("skills").Table() {
		if entry.IsTable() {
			values = append(values, entry.Get("path"), entry.Get("registry"), entry.Get("oci"), entry.Get("git"))
		}
	}

	var locations []string
	for _, value := range values {
		if location := value.Text(); location != "" {
			locations = append(locations, location)
		}
	}
	return locations
}
