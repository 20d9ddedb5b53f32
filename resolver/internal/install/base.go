package install

// StartedAs is the content hash that the copy in dir had when it was installed
// in this checkout, or "" if there is no record of it.
func (l *Layout) StartedAs(dir string) string {
	return l.readState().Paths[l.Rel(dir)].Hash
}

// Holds reports whether skills are installed directly in dir.
func (l *Layout) Holds(dir string) bool {
	return dir == l.Listed || dir == l.Shelved || l.mirrors(dir)
}
