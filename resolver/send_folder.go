package resolver

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// findInCheckout finds the folder that a skill came from. Among those with its
// name, it is the one at the recorded path, or else the one most like the original.
func (s *session) findInCheckout(ctx context.Context, name string, original *skill.Bundle, checkout string) (checkoutFolder, error) {
	address, recorded := s.homeOf(ctx, name)
	hint := "give a checkout of the repository that it comes from (" + address + "), or its folder there"

	root, err := fsx.Resolve(checkout)
	if err != nil {
		return checkoutFolder{}, err
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return checkoutFolder{}, fault.New(fault.NotFound, "%s is not a folder", checkout).WithHint("%s", hint)
	}

	tree, err := skill.OpenDir(root)
	if err != nil {
		return checkoutFolder{}, err
	}

	var dirs []string
	for _, found := range tree.Skills() {
		sameName := found.Err == nil && cmp.Or(found.Name, found.Folder) == cmp.Or(original.Name, s.locked[name].Base())
		if sameName && !isInstalledCopy(filepath.Join(root, found.Dir)) {
			dirs = append(dirs, found.Dir)
		}
	}

	if slices.Contains(dirs, recorded) {
		return checkoutFolder{root, recorded}, nil
	}

	dirs = mostAlike(tree, dirs, original)
	switch len(dirs) {
	case 0:
		return checkoutFolder{}, fault.New(fault.NotFound, "%s does not hold the source of %s", checkout, name).WithHint("%s", hint)
	case 1:
		return checkoutFolder{root, dirs[0]}, nil
	}
	return checkoutFolder{}, fault.New(fault.Ambiguous, "%s holds %s more than once: %s", checkout, name, text.Some(dirs, 10)).
		WithHint("give the folder that you mean: shelf diff %s --apply %s", text.ShellWord(name), text.ShellWord(filepath.Join(checkout, dirs[0])))
}

// homeOf returns where a skill is written, and its folder there if that is known.
func (s *session) homeOf(ctx context.Context, name string) (address, dir string) {
	entry := s.locked[name]
	if !entry.Traits().Registry {
		return entry.Location, cmp.Or(entry.Dir, ".")
	}

	provenance := s.lockedProvenance(ctx, entry)
	return cmp.Or(provenance.Source, "published to "+entry.Location), provenance.Path
}

// isInstalledCopy reports whether shelf put the folder there, as it does in a source that uses its own skills.
func isInstalledCopy(dir string) bool {
	base, err := BaseOf(dir)
	return err == nil && base.Hash != ""
}

// mostAlike keeps the folders that have the most lines in common with the original, file by file.
func mostAlike(tree *skill.Tree, dirs []string, original *skill.Bundle) []string {
	var best []string
	most := 0
	for _, dir := range dirs {
		shared := 0
		for _, file := range original.Files {
			data, _, _ := tree.ReadFile(filepath.ToSlash(filepath.Join(dir, file.Path))) // an unreadable file shares nothing
			shared += sharedLines(string(file.Data), string(data))
		}

		switch {
		case shared > most:
			best, most = []string{dir}, shared
		case shared == most:
			best = append(best, dir)
		}
	}
	return best
}

func sharedLines(a, b string) int {
	lines := map[string]bool{}
	for line := range strings.Lines(a) {
		lines[strings.TrimSpace(line)] = true
	}

	shared := 0
	for line := range strings.Lines(b) {
		if line = strings.TrimSpace(line); lines[line] {
			delete(lines, line)
			shared++
		}
	}
	return shared
}
