//go:build !linux

package fsx

func walk(root string, enter func(string) bool, visit func(string, Stamp)) error {
	return walkByPath(root, "", enter, visit)
}

// A Stamper is [StampAt] for a run of files in neighbouring folders.
type Stamper struct{}

// At is [StampAt].
func (*Stamper) At(path string) Stamp { return StampAt(path) }

// Close has nothing to let go of on this platform.
func (*Stamper) Close() {}
