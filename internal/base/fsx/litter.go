package fsx

import "strings"

// Litter reports whether a file or folder of this name belongs to version
// control or a cache, and so to no skill.
func Litter(name string) bool {
	name = strings.ToLower(name)
	switch name {
	case ".git", ".hg", ".svn", ".jj", ".shelf",
		"node_modules", "__pycache__", ".venv", ".pytest_cache", ".mypy_cache", ".ruff_cache",
		".ds_store", "__macosx", "thumbs.db":
		return true
	}
	return strings.HasSuffix(name, ".pyc") || strings.HasPrefix(name, "._") // macOS's tar adds the latter
}
