package index

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

const (
	maxDepth  = 6 // of folders that group skills, as in Codex
	maxSkills = 20_000
)

// A Catalog is what a scan found.
type Catalog struct {
	Skills []Entry // sorted by Name, which is unique
	// Shadowed skills lost their name to one in Skills: the nearest the top of
	// its folder, then listed, then in an agent's own folder, then shelved.
	// A copy with the same frontmatter counts as the same skill.
	Shadowed []Entry
	Warnings []string // what was left out, and why
}

// Offered returns the skills that a model may choose from: not those that only
// the user can run, and shelved ones only on request.
func (c *Catalog) Offered(shelved bool) []Entry {
	offered := make([]Entry, 0, len(c.Skills))
	for _, entry := range c.Skills {
		if !entry.Head.Hidden && (shelved || !entry.Shelved) {
			offered = append(offered, entry)
		}
	}
	return offered
}

// Scan reads every skill's frontmatter, once for each real folder. A skill that
// cannot be read is a warning, not an error.
func (ix *Index) Scan() (*Catalog, error) {
	s := scanner{ix: ix, seen: map[string]bool{}, named: map[string]Entry{}}
	var groups []folder
	for _, place := range ix.places {
		if resolved, err := ix.follow(place); err == nil && isDir(resolved) && s.first(resolved) {
			groups = append(groups, folder{place, resolved, place == ix.shelf()})
		} else if err != nil && isDir(place) {
			s.skip(err)
		}
	}

	for depth := 0; depth < maxDepth && len(groups) > 0; depth++ {
		var level []folder
		for _, group := range groups {
			level = append(level, s.children(group)...)
		}

		groups = s.readAll(level)
		if len(s.Skills) > maxSkills {
			return nil, fault.New(fault.Limit, "%s holds more than the limit of %d skills", ix.root, maxSkills)
		}
	}

	slices.SortFunc(s.Skills, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return &s.Catalog, nil
}

type scanner struct {
	Catalog
	ix    *Index
	seen  map[string]bool // real folders
	named map[string]Entry
}

func (s *scanner) skip(err error) { s.Warnings = append(s.Warnings, "left out: "+err.Error()) }

func (s *scanner) first(resolved string) bool {
	seen := s.seen[resolved]
	s.seen[resolved] = true
	return !seen
}

// children lists the folders in a group that have not been seen yet.
func (s *scanner) children(group folder) []folder {
	found, err := os.ReadDir(group.resolved)
	if err != nil {
		s.skip(err)
	}

	// Real folders come first, so that a link beside one does not rename it.
	var dirs, linked []folder
	for _, child := range found {
		dir := folder{filepath.Join(group.path, child.Name()), filepath.Join(group.resolved, child.Name()), group.shelved}
		switch {
		case fsx.Litter(child.Name()):
		case child.Type()&fs.ModeSymlink != 0:
			linked = append(linked, dir)
		case child.IsDir() && s.first(dir.resolved):
			dirs = append(dirs, dir)
		}
	}

	// Most links lead straight to a folder already seen, and one system call shows that.
	targets := make([]string, len(linked))
	inParallel(len(linked), func(i int) {
		if target, err := os.Readlink(linked[i].resolved); err == nil {
			targets[i] = filepath.Join(group.resolved, target)
		}
	})

	for i, dir := range linked {
		if s.seen[targets[i]] {
			continue
		}

		dir.resolved, err = s.ix.follow(dir.path)
		if errors.Is(err, fs.ErrNotExist) {
			s.skip(fmt.Errorf("%s is a link to nothing", s.ix.relative(dir.path)))
		} else if err != nil {
			s.skip(err)
		} else if isDir(dir.resolved) && s.first(dir.resolved) {
			dirs = append(dirs, dir)
		}
	}

	return dirs
}

// readAll adds the skills among folders, and returns the other folders.
func (s *scanner) readAll(folders []folder) (groups []folder) {
	entries, errs := make([]Entry, len(folders)), make([]error, len(folders))
	inParallel(len(folders), func(i int) { entries[i], errs[i] = s.ix.read(folders[i]) })

	for i, err := range errs {
		switch {
		case err == nil:
			s.add(entries[i])
		case errors.Is(err, errNoSkill):
			groups = append(groups, folders[i])
		default:
			s.skip(err)
		}
	}

	return groups
}

// inParallel calls do with each number below count, on every processor.
func inParallel(count int, do func(i int)) {
	var running sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), count)
	for worker := range workers {
		running.Go(func() {
			for i := worker; i < count; i += workers {
				do(i)
			}
		})
	}
	running.Wait()
}

func (s *scanner) add(entry Entry) {
	winner, taken := s.named[entry.Name]
	switch {
	case !taken:
		s.named[entry.Name] = entry
		s.Skills = append(s.Skills, entry)
	case winner.Head.Frontmatter != entry.Head.Frontmatter:
		s.Shadowed = append(s.Shadowed, entry)
		s.skip(fmt.Errorf("%s has the same name as %s", s.ix.relative(entry.Dir), s.ix.relative(winner.Dir)))
	}
}
