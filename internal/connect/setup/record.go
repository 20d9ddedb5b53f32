package setup

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
)

const recordVersion = 1

// A record tells the entries that setup wrote for one agent from those that the
// user had written, word for word, before. Entries are named FILE#NUMBER.
type record struct {
	Version int      `json:"version"`
	Written []string `json:"written"`
	Found   []string `json:"found"`

	path string
}

// readRecord returns an empty record where there is none that it can read.
func readRecord(dirs home.Dirs, root, id string) *record {
	path := filepath.Join(dirs.Project(root), "setup-"+id+".json")
	r := &record{path: path}
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, r) != nil || r.Version != recordVersion {
		return &record{Version: recordVersion, path: path}
	}
	return r
}

func (r *record) save() error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(r.path), 0o700); err != nil {
		return err
	}
	return fsx.WriteFile(r.path, data, 0o600)
}

func entryName(t target, i int) string { return fmt.Sprintf("%s#%d", t.path, i) }

// recordOwners notes whose each of a file's entries is, before setup changes the file.
// If the agent is set up already, as in a clone, none counts as the user's.
func (r *record) recordOwners(t target, root string, alreadySetUp bool) {
	source := readText(root, t.path)
	for i, e := range t.edits {
		name := entryName(t, i)
		without, err := e.remove(source)
		present := err == nil && without != source

		if !present {
			r.Written, r.Found = including(r.Written, name), excluding(r.Found, name)
		} else if !alreadySetUp && !slices.Contains(r.Written, name) {
			r.Found = including(r.Found, name)
		}
	}
}

// withoutFound leaves the user's own entries out of t.
func (r *record) withoutFound(t target) target {
	ours := target{path: t.path}
	for i, e := range t.edits {
		if !slices.Contains(r.Found, entryName(t, i)) {
			ours.edits = append(ours.edits, e)
		}
	}
	return ours
}

// readText is empty for a file that cannot be read. Planning its change says why.
func readText(root, name string) string {
	file, err := fsx.Confine(root, filepath.Join(root, filepath.FromSlash(name)))
	if err != nil {
		return ""
	}

	data, _ := file.ReadFile(maxFile)
	return strings.TrimPrefix(string(data), bom)
}
