package checkout

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

// committedPaths reports whether HEAD holds exactly these files in folder. The
// paths are the folder, and whatever its links bring in from elsewhere.
func (r *repository) committedPaths(folder string, files []skill.File) (paths []string, same bool) {
	if holdsUnder(r.modified, folder) {
		return nil, false
	}

	// It decides which files go, whether or not it is one of them.
	ignore := path.Join(folder, ".skillignore")
	if r.blobs[ignore] == "" && fsx.Exists(filepath.Join(r.top, ignore)) {
		return nil, false
	}

	// The bytes are compared too, since git's status passes over some changes.
	paths = []string{folder}
	for _, file := range files {
		target := r.relative(fsx.RealPath(filepath.Join(r.top, folder, file.Path)))
		if !isBlob(r.blobs[target], file.Data) {
			return nil, false
		}

		if folder != "." && !strings.HasPrefix(target, folder+"/") {
			paths = append(paths, target)
		}
	}
	return paths, true
}

// isBlob reports whether data is the object id, as it is or as git checks it out on Windows.
func isBlob(id string, data []byte) bool {
	matches := func(data []byte) bool {
		sum := sha1.New()
		if len(id) == hex.EncodedLen(sha256.Size) {
			sum = sha256.New()
		}

		fmt.Fprintf(sum, "blob %d\x00", len(data))
		sum.Write(data)
		return hex.EncodeToString(sum.Sum(nil)) == id
	}
	return matches(data) || matches(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
}
