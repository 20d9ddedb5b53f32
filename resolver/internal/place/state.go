package place

import (
	"encoding/json"
	"io"
	"path"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/skill"
)

const stateVersion = 1

// state is what was last installed in this checkout, which a pulled lock no
// longer says. It can be rebuilt, and a clone can forge it, so it never suffices
// to delete anything that cannot be had again.
type state struct {
	Version int               `json:"version"`
	Mirrors []string          `json:"mirrors"`
	Paths   map[string]record `json:"paths"` // from the root

	written int64
}

type record struct {
	Hash string `json:"hash,omitempty"` // of the version that a copy started as
	// Fingerprint is that of the copy when it was last seen to have no edits.
	Fingerprint string `json:"fingerprint,omitempty"`
	Link        string `json:"link,omitempty"` // of a skill that is being worked on
}

func (l *Layout) statePath() string { return filepath.Join(l.Local, "state.json") }

// readState returns an empty state where there is none that it can read.
func (l *Layout) readState() state {
	const maxSize = 64 << 20
	file, info, err := fsx.Open(l.statePath())
	if err != nil {
		return state{}
	}
	defer file.Close()
	var s state
	if json.NewDecoder(io.LimitReader(file, maxSize)).Decode(&s) != nil || s.Version != stateVersion {
		return state{}
	}
	for name := range s.Paths {
		if !skill.SafeName(path.Base(name)) {
			delete(s.Paths, name)
		}
	}
	s.written = info.ModTime().UnixNano()
	return s
}
