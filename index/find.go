package index

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/text"
)

// Find returns the skill whose folder has the name, reading no other skill.
// Failing that it looks in nested folders and at frontmatter names.
func (ix *Index) Find(name string) (Entry, error) {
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
		if all = append(all, entry.Name); name != "" && entry.Head.Name == name {
			found, claiming = entry, append(claiming, entry.Name)
		}
	}
	switch len(claiming) {
	case 0:
		return Entry{}, fault.New("not_found", "there is no skill named %q", name).
			WithHint("%s", suggest(name, all, "see every skill with: shelf index --all"))
	case 1:
		return found, nil
	}
	return Entry{}, fault.New("ambiguous", "%d skills call themselves %q", len(claiming), name).
		WithHint("name one by its folder: %s", text.Some(claiming, 5))
}

// suggest offers the names nearest to what was typed, or else the fallback.
func suggest(typed string, names []string, fallback string) string {
	typed = strings.ToLower(typed)
	want := []rune(typed)
	tolerance := min(3, len(want)/4+1)
	distances := map[string]int{}
	var near []string
	for _, name := range names {
		lower := strings.ToLower(name)
		distance := tolerance + 1
		if have := []rune(lower); max(len(have)-len(want), len(want)-len(have)) <= tolerance {
			distance = editDistance(want, have)
		}
		if distance <= tolerance || len(typed) > 2 && strings.Contains(lower, typed) {
			near, distances[name] = append(near, name), distance
		}
	}
	if len(near) == 0 {
		return fallback
	}
	slices.SortStableFunc(near, func(a, b string) int { return distances[a] - distances[b] })
	return "did you mean " + text.Line(strings.Join(near[:min(len(near), 3)], " or ")) + "?"
}

func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
