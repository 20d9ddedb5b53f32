package install

import (
	"encoding/json"
	"io"
	"path"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fsx"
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

	// Only in a home folder:
	Profiles map[string]profile `json:"profiles,omitempty"` // by mirror
	Owners   map[string]string  `json:"owners,omitempty"`   // by skill, the folder of its manifest

	written int64
	damaged bool // the file is there, and is no JSON
}

type record struct {
	Hash   string `json:"hash,omitempty"` // of the version that a copy started as
	From   string `json:"from,omitempty"` // of the variant of that version, if it started as one
	Edited bool   `json:"edited,omitempty"`
	// Fingerprint is that of the copy when it was last seen to have no edits.
	Fingerprint string `json:"fingerprint,omitempty"`
	Written     int64  `json:"written,omitempty"` // the time of its newest file then
	Link        string `json:"link,omitempty"`    // of a skill that is being worked on
}

func (l *Layout) statePath() string { return filepath.Join(l.Local, "state.json") }

// ReadStateAhead starts to read the state for the next plan, so that the caller
// can solve meanwhile. The project must stay locked until that plan is prepared.
func (l *Layout) ReadStateAhead() {
	next := make(chan state, 1)
	l.nextState = next
	go func() { next <- l.readStateFile() }()
}

func (l *Layout) readState() state {
	next := l.nextState
	if next == nil {
		return l.readStateFile()
	}

	l.nextState = nil
	return <-next
}

// readStateFile returns an empty state where there is none that it can read.
func (l *Layout) readStateFile() state {
	const maxSize = 64 << 20

	file, info, err := fsx.Open(l.statePath())
	if err != nil {
		return state{}
	}
	defer file.Close()

	var s state
	if json.NewDecoder(io.LimitReader(file, maxSize)).Decode(&s) != nil {
		return state{written: info.ModTime().UnixNano(), damaged: true}
	}
	if s.Version != stateVersion {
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
