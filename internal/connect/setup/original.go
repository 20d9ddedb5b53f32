package setup

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
)

const originalVersion = 1

// An original is a file as it was before setup. It is kept, in the user's data
// folder, only where taking the entries out would not give the same bytes: an
// empty object that was there already, say.
type original struct {
	Version int    `json:"version"`
	Text    string `json:"text"`
}

// originalPath depends on what setup wrote, so an original never undoes a later edit.
func originalPath(id, path, written string) (string, error) {
	dirs, err := home.Find()
	if err != nil {
		return "", err
	}
	return filepath.Join(dirs.Data, "setup", fmt.Sprintf("%x.json", sha256.Sum256([]byte(id+"\x00"+path+"\x00"+written)))), nil
}

func readOriginal(path string) (text string, ok bool) {
	var o original
	data, err := os.ReadFile(path)
	ok = err == nil && json.Unmarshal(data, &o) == nil && o.Version == originalVersion
	return o.Text, ok
}

func writeOriginal(path, text string) error {
	data, err := json.Marshal(original{originalVersion, text})
	if err != nil {
		return err
	}
	return fsx.WriteFile(path, data, 0o600)
}
