package memory

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/internal/gitx"
)

// missingFiles returns the paths that memories name and that the project should have, but lacks.
func (s *Store) missingFiles(ctx context.Context, memories []Memory) map[string]bool {
	exists := func(path string) bool { return fsx.Exists(filepath.Join(s.root, filepath.FromSlash(path))) }
	missing := map[string]bool{}
	for _, m := range memories {
		for _, path := range namedFiles(m.Description + "\n" + m.Body) {
			first, _, _ := strings.Cut(path, "/")
			products := first != strings.ToLower(first) && !exists(first) // as in React/Next.js
			if !products && !exists(path) {
				missing[path] = true
			}
		}
	}
	if len(missing) == 0 {
		return missing
	}
	// What git ignores is built or made by each user, so a checkout may well lack it.
	git := gitx.Command(ctx, s.root, "check-ignore", "--no-index", "-z", "--stdin")
	git.Stdin = strings.NewReader(strings.Join(slices.Sorted(maps.Keys(missing)), "\x00"))
	ignored, _ := git.Output() // it fails where nothing is ignored
	for path := range strings.SplitSeq(string(ignored), "\x00") {
		delete(missing, path)
	}
	return missing
}

// A project's file has a folder and an extension; a dot in the first segment
// would make it a host.
var filePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?:\./)?\.?[\pL\pN_-]+(?:/[\pL\pN_.-]+)*/[\pL\pN_.-]*\.[a-z][a-z0-9]{0,7})(?::\d+)*$`)
})

func namedFiles(s string) []string {
	var paths []string
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return strings.ContainsRune(" \t\n`\"'()[],;，。", r) }) {
		if match := filePattern().FindStringSubmatch(strings.TrimRight(word, ".:!?")); match != nil && filepath.IsLocal(match[1]) {
			paths = append(paths, match[1])
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
