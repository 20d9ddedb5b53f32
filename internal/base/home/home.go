// Package home names the folders that hold a user's own state. SHELF_HOME
// puts them all under one folder; otherwise the platform's usual ones apply.
package home

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// Dirs are one user's folders. None is created until it is written to.
type Dirs struct {
	User   string // the home folder itself; empty if only SHELF_HOME is set
	Cache  string // what can be fetched or computed again
	Config string // the manifest and lock of --global
	Data   string // what must not be lost
}

// Find reads the environment.
func Find() (Dirs, error) {
	user, err := os.UserHomeDir()
	if root := os.Getenv("SHELF_HOME"); root != "" {
		root, err := filepath.Abs(root)
		return Dirs{user, filepath.Join(root, "cache"), filepath.Join(root, "config"), filepath.Join(root, "data")}, err
	}

	if err != nil {
		return Dirs{}, fault.New(fault.NoHome, "cannot find your home folder: %w", err).
			WithHint("set SHELF_HOME to a folder for shelf's cache and data")
	}

	cache, err := os.UserCacheDir()
	if err != nil {
		return Dirs{}, err
	}

	config, err := os.UserConfigDir()
	if err != nil {
		return Dirs{}, err
	}

	data := filepath.Join(user, ".local", "share")
	if xdg := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(xdg) {
		data = xdg
	} else if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		data = config
	}
	return Dirs{user, filepath.Join(cache, "shelf"), filepath.Join(config, "shelf"), filepath.Join(data, "shelf")}, nil
}

// Registry is the user's personal folder registry.
func (d Dirs) Registry() string { return filepath.Join(d.Data, "registry") }

// Project is where a project's backups and history live, out of the reach of
// git clean. root is absolute, with its links resolved.
func (d Dirs) Project(root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(d.Data, "projects", fmt.Sprintf("%s-%x", strings.Trim(filepath.Base(root), `/\.`), sum[:6]))
}

// Expand replaces a leading ~ with the home folder.
func (d Dirs) Expand(path string) string {
	startsAtHome := path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`)
	if startsAtHome && d.User != "" {
		return filepath.Join(d.User, path[1:])
	}
	return path
}
