package catalog

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/ocilayout"
	"github.com/shelf-skills/shelf/registry"
)

// A stamp changes when its repository does. The zero stamp matches none that a scan finds.
type stamp struct {
	index fsx.Stamp             // in a folder
	entry registry.CatalogEntry // upstream
}

// A folder is a folder registry's absolute path.
type folder string

func (f folder) locate(repository string) (string, bool) {
	return filepath.Join(string(f), filepath.FromSlash(repository)), true
}

func (f folder) written(repository, manifestDigest string) time.Time {
	dir, _ := f.locate(repository)
	file, _, err := ocilayout.Layout(dir).OpenBlob(digest.Digest(manifestDigest))
	if err != nil {
		return time.Time{}
	}
	defer file.Close()

	info, err := file.Stat()
	if err != nil {
		return time.Time{}
	}
	return info.ModTime().UTC()
}

func (f folder) scan(context.Context) (map[string]stamp, error) {
	found := map[string]stamp{}
	if err := f.walk("", found); err != nil && !errors.Is(err, fs.ErrNotExist) { // the first write creates it
		return nil, err
	}
	return found, nil
}

func (f folder) walk(repository string, found map[string]stamp) error {
	dir, _ := f.locate(repository)
	entries, err := os.ReadDir(dir)
	info, statErr := os.Stat(filepath.Join(dir, ocispec.ImageIndexFile))
	isLayout := statErr == nil && repository != ""
	if isLayout {
		found[repository] = stamp{index: fsx.StampOf(info)}
	}

	for _, entry := range entries {
		name := entry.Name()
		holdsBlobs := isLayout && name == ocispec.ImageBlobsDir
		if entry.IsDir() && !strings.HasPrefix(name, ".") && !holdsBlobs {
			_ = f.walk(path.Join(repository, name), found) // an unreadable folder hides only its own skills
		}
	}
	return err
}
