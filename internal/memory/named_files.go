package memory

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/gitx"
	"github.com/shelf-skills/shelf/internal/base/lazy"
)

// missingFiles returns, by a memory's path, the files that it names and that the project should have, but lacks.
func (s *Store) missingFiles(ctx context.Context, memories []Memory) map[string][]string {
	inProject := func(path string) bool { return fsx.Exists(filepath.Join(s.root, filepath.FromSlash(path))) }
	missing := map[string][]string{}
	var all []string
	for _, m := range memories {
		if m.Scope != Team { // the others may speak of any project
			continue
		}
		for _, path := range namedFiles(m.Description + "\n" + m.Body) {
			first, _, _ := strings.Cut(path, "/")
			isProductName := first != strings.ToLower(first) && !inProject(first) // as in React/Next.js
			if !isProductName && !inProject(path) {
				missing[m.Path] = append(missing[m.Path], path)
				all = append(all, path)
			}
		}
	}

	ignored := s.ignoredByGit(ctx, all)
	for memory, paths := range missing {
		missing[memory] = slices.DeleteFunc(paths, func(path string) bool { return ignored[path] })
	}
	return missing
}

// ignoredByGit returns the paths that git ignores. They are build outputs or personal
// files, which a checkout may well lack.
func (s *Store) ignoredByGit(ctx context.Context, paths []string) map[string]bool {
	if len(paths) == 0 {
		return nil
	}

	git := gitx.Command(ctx, s.root, "check-ignore", "--no-index", "-z", "--stdin")
	git.Stdin = strings.NewReader(strings.Join(paths, "\x00"))
	out, _ := git.Output() // it fails where nothing is ignored
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(string(out), "\x00") {
		ignored[path] = true
	}
	return ignored
}

// A project's file has a folder and an extension; a dot in the first segment
// would make it a host.
var filePattern = lazy.Regexp(`^((?:\./)?\.?[\pL\pN_-]+(?:/[\pL\pN_.-]+)*/[\pL\pN_.-]*\.[a-z][a-z0-9]{0,7})(?::\d+)*$`)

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
