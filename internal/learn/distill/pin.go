package distill

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
)

// A Pin is the file that records which conversation the project's last request was
// made from.
type Pin string

// PinOf names a project's pin.
func PinOf(root string, dirs home.Dirs) Pin {
	return Pin(filepath.Join(dirs.Project(root), "request.json"))
}

const (
	pinVersion = 1
	pinMaxAge  = 24 * time.Hour
)

type storedPin struct {
	Version int       `json:"version"`
	File    string    `json:"file"`
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Time    time.Time `json:"time"`
}

func (p Pin) set(c *transcript.Conversation) error {
	file, err := filepath.Abs(c.File)
	if err != nil {
		return err
	}

	data, err := json.Marshal(storedPin{pinVersion, file, c.ID, c.Title, time.Now()})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(string(p)), 0o700); err != nil {
		return err
	}
	return fsx.WriteFile(string(p), data, 0o600)
}

func (p Pin) clear() { _ = os.Remove(string(p)) } // usually there is none

// load returns the pinned conversation and when it was pinned, or nil if the pin is
// missing or expired.
func (p Pin) load() (*transcript.Conversation, time.Time) {
	var stored storedPin
	data, err := os.ReadFile(string(p))
	if err != nil || json.Unmarshal(data, &stored) != nil {
		return nil, time.Time{}
	}
	if stored.Version != pinVersion || time.Since(stored.Time) > pinMaxAge {
		return nil, time.Time{}
	}

	found, _ := transcript.ReadFile(stored.File) // it may be gone, or have been a pipe
	for _, c := range found {
		if c.ID == stored.ID && (c.ID != "" || c.Title == stored.Title) {
			return c, stored.Time
		}
	}
	return nil, time.Time{}
}
