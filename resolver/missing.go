package resolver

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
)

// Missing names the locked skills that have no folder. It is quick, looks inside
// none, and does not wait for another shelf at work.
func (p *Project) Missing() ([]string, error) {
	file, err := p.readFile(lock.FileName)
	if err != nil || len(file.Data) == 0 {
		return nil, err
	}

	layout, err := install.NewLayout(p.root, p.opts.Global, nil, p.dirs)
	if err != nil {
		return nil, err
	}

	locked := lock.Names(file.Data)
	present := make(map[string]bool, len(locked))
	for _, dir := range []string{layout.Listed, layout.Shelved} {
		for _, name := range namesIn(dir) {
			present[name] = true
		}
	}
	return slices.DeleteFunc(locked, func(name string) bool { return present[name] }), nil
}

// namesIn spares the sorting of os.ReadDir. A folder that is not there holds nothing.
func namesIn(dir string) []string {
	folder, err := os.Open(dir + string(filepath.Separator)) // which refuses a pipe
	if err != nil {
		return nil
	}
	defer folder.Close()

	names, _ := folder.Readdirnames(-1)
	return names
}
