package index

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// Find returns the skill whose folder has the name, reading no other skill.
// Failing that it looks in nested folders and at frontmatter names.
func (ix *Index) Find(name string) (Entry, error) {
	entry, err := ix.find(name)
	if !fault.Is(err, fault.NotFound) {
		return entry, err
	}

	for _, other := range ix.others {
		if theirs, err := other.find(name); err == nil && theirs.Shelved {
			return theirs, nil
		}
	}
	return entry, err
}

func (ix *Index) find(name string) (Entry, error) {
	var refused error
	if filepath.IsLocal(name) && name != "." && !strings.ContainsAny(name, `/\`) {
		for _, place := range ix.places {
			dir := folder{path: filepath.Join(place, name), shelved: place == ix.shelf()}
			if !isDir(dir.path) {
				continue
			}

			entry, err := ix.followAndRead(dir)
			if err == nil {
				return entry, nil
			} else if !errors.Is(err, errNoSkill) {
				refused = cmp.Or(refused, err)
			}
		}
	}

	if refused != nil {
		return Entry{}, refused
	}

	catalog, err := ix.Scan()
	if err != nil {
		return Entry{}, err
	}
	return catalog.find(name)
}

func (ix *Index) followAndRead(dir folder) (entry Entry, err error) {
	if dir.resolved, err = ix.follow(dir.path); err != nil {
		return Entry{}, err
	}
	return ix.read(dir)
}

func (c *Catalog) find(name string) (Entry, error) {
	var all, claiming []string
	var found Entry
	for _, entry := range c.Skills {
		if entry.Name == name {
			return entry, nil
		}

		all = append(all, entry.Name)
		if name != "" && entry.Head.Name == name {
			found, claiming = entry, append(claiming, entry.Name)
		}
	}

	switch len(claiming) {
	case 0:
		return Entry{}, fault.New(fault.NotFound, "there is no skill named %q", name).
			WithHint("%s", text.Suggest(name, all, "see every skill with: shelf index --all"))
	case 1:
		return found, nil
	}

	return Entry{}, fault.New(fault.Ambiguous, "%d skills call themselves %q", len(claiming), name).
		WithHint("name one by its folder: %s", text.Some(claiming, 5))
}
