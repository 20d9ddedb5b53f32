package trigger

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

const (
	storeVersion  = 1
	maxStoredSize = 1 << 20
)

// An attempt is one run of one query.
type attempt struct {
	Version int      `json:"version"`
	Loaded  []string `json:"loaded"`
	Model   string   `json:"model,omitempty"`
	Tokens  int      `json:"total_tokens"`
	Millis  int64    `json:"duration_ms"`
	Cost    *float64 `json:"cost_usd,omitempty"`

	failure string // a failed run is never stored
}

// A store is the folder of finished runs for one stage, agent and model.
type store string

func openStore(options Options, name string, s stage) store {
	return store(filepath.Join(options.Data, "triggers", name, digest(s.hash(), options.Agent, options.Model)))
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}

func (s store) path(query string, n int) string {
	return filepath.Join(string(s), fmt.Sprintf("%s-%d.json", digest(query), n+1))
}

// read returns nil for a run that is missing or damaged, which is then done again.
func (s store) read(query string, n int) *attempt {
	var stored attempt
	data, err := fsx.ReadFile(s.path(query, n), maxStoredSize)
	if err != nil || json.Unmarshal(data, &stored) != nil || stored.Version != storeVersion {
		return nil
	}
	return &stored
}

func (s store) write(query string, n int, finished attempt) error {
	finished.Version = storeVersion
	data, err := json.Marshal(finished)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	return fsx.WriteFile(s.path(query, n), data, 0o600)
}
