package fsx

// RealPath is path with its links resolved, or path itself if it is empty or
// cannot be resolved. It is for comparing paths, not for confining them.
func RealPath(path string) string {
	resolved, err := Resolve(path)
	if err != nil || path == "" {
		return path
	}
	return resolved
}
