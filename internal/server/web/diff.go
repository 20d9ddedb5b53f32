package web

import (
	"slices"

	"github.com/shelf-skills/shelf/internal/base/page"
	"github.com/shelf-skills/shelf/skill"
)

// compareBundles lists the files that differ between two versions.
func compareBundles(before, after *skill.Bundle) []page.Change {
	scripts := slices.Concat(before.Powers().Scripts, after.Powers().Scripts)
	return page.Compare(comparableFiles(before), comparableFiles(after), scripts...)
}

func comparableFiles(bundle *skill.Bundle) []page.File {
	files := make([]page.File, len(bundle.Files))
	for i, file := range bundle.Files {
		files[i] = page.File(file)
	}
	return files
}
