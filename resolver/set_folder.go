package resolver

import (
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/skill"
)

// isSetFolder reports whether the manifest in dir is a set's, and so not a project's.
func isSetFolder(dir string) bool {
	// Only a project has a lock. This spares every command a second reading of its manifest.
	if fsx.Exists(filepath.Join(dir, lock.FileName)) {
		return false
	}

	data, err := fsx.ReadFile(filepath.Join(dir, skill.SetFileName), skill.MaxDocumentSize)
	return err == nil && skill.DeclaresSet(data)
}
