package resolver

import (
	"os"

	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/place"
)

// Missing names the locked skills that have no folder. It is quick, looks inside
// none, and does not wait for another shelf at work.
func (p *Project) Missing() ([]string, error) {
	file, err := p.readFile(lock.FileName)
	if err != nil || len(file.Data) == 0 {
		return nil, err
	}
	layout, err := place.NewLayout(p.root, p.opts.Global, nil, p.dirs)
	if err != nil {
		return nil, err
	}
	present := map[string]bool{}
	for _, dir := range []string{layout.Listed, layout.Shelved} {
		entries, _ := os.ReadDir(dir) // a folder that is not there holds nothing
		for _, entry := range entries {
			present[entry.Name()] = true
		}
	}
	var missing []string
	for _, name := range lock.Names(file.Data) {
		if !present[name] {
			missing = append(missing, name)
		}
	}
	return missing, nil
}
