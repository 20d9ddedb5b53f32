// Package merge carries local edits of a skill over to its new version.
package merge

import (
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/resolver/internal/folder"
	"github.com/shelf-skills/shelf/skill"
)

// A Result is a merged skill. Where there are conflicts, Files lose nothing of either side.
type Result struct {
	Files     []skill.File // sorted by path
	Conflicts []string
}

// Files merges what ours changed of base into theirs. label names theirs.
func Files(base, ours, theirs []skill.File, _ string) Result {
	var result Result
	merged := map[string]skill.File{}
	for _, file := range theirs {
		merged[file.Path] = file
	}
	upstream, differing := folder.Changed(base, theirs), folder.Changed(ours, theirs)
	for _, path := range folder.Changed(base, ours) {
		if slices.Contains(upstream, path) && slices.Contains(differing, path) {
			result.Conflicts = append(result.Conflicts, path)
		}
		delete(merged, path)
		if i := slices.IndexFunc(ours, func(f skill.File) bool { return f.Path == path }); i >= 0 {
			merged[path] = ours[i]
		}
	}
	for _, path := range slices.Sorted(maps.Keys(merged)) {
		result.Files = append(result.Files, merged[path])
	}
	return result
}
