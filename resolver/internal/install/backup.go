package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/skill"
)

// An editedCopy is the content of a folder that differs from its base.
type editedCopy struct {
	path     string
	files    []skill.File
	extras   []string
	changed  []string // empty if the base could not be had
	onlyBase bool     // it has no edits, and is saved to tell later ones by
}

func (p *Plan) backups() string { return filepath.Join(p.Data, "backups") }

// backUp copies, whole, everything that the plan is about to replace and could not make again.
func (p *Plan) backUp() error {
	var dir string
	for _, j := range p.jobs {
		for i, from := range j.toBackUp {
			if dir == "" {
				if err := os.MkdirAll(p.backups(), 0o700); err != nil {
					return err
				}

				var err error
				if dir, err = os.MkdirTemp(p.backups(), time.Now().Format("2006-01-02-150405-")); err != nil {
					return err
				}
			}

			to := filepath.Join(dir, j.name)
			if i == 0 {
				j.Backup = to
			} else {
				to, j.Backup = fmt.Sprintf("%s (%d)", to, i+1), dir
			}

			if err := edits.Copy(from, to); err != nil {
				return fmt.Errorf("backing up %s: %w", from, err)
			}
		}
	}

	if dir == "" {
		return nil
	}
	if err := fsx.SyncDir(dir); err != nil {
		return err
	}
	return fsx.SyncDir(p.backups())
}

// backupPrefix starts the name of each folder in which files with this hash are saved.
func backupPrefix(hash string) string {
	return fmt.Sprintf("edits-%.12s", strings.TrimPrefix(hash, "sha256:"))
}

// backupPath is named after the content, so that the same edits are saved once.
func (p *Plan) backupPath(edited editedCopy) string {
	dir := backupPrefix(skill.Hash(edited.files))
	if len(edited.extras) > 0 {
		sum := sha256.New()
		for _, extra := range edited.extras {
			target, _ := os.Readlink(filepath.Join(edited.path, extra)) // not all are links
			sum.Write([]byte(extra + "\x00" + target + "\x00"))
		}
		dir += fmt.Sprintf("-%.4x", sum.Sum(nil))
	}
	return filepath.Join(p.backups(), dir, filepath.Base(edited.path))
}

// saveEdits makes a backup appear at path in one step, unless it is there.
func saveEdits(edited editedCopy, path string) error {
	if fsx.Exists(path) {
		return nil
	}

	parent := filepath.Dir(path)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}

	temp := filepath.Join(parent, fsx.TempPrefix+filepath.Base(path))
	if err := os.RemoveAll(temp); err != nil { // left by a run that died
		return err
	}

	if err := edits.Save(temp, edited.files, edited.path); err != nil {
		return err
	}

	for _, extra := range edited.extras {
		if err := edits.Copy(filepath.Join(edited.path, extra), filepath.Join(temp, extra)); err != nil {
			return err
		}
	}

	if err := os.Rename(temp, path); err != nil {
		return err
	}
	return fsx.SyncDir(parent)
}

// readBackup returns the saved files of a skill that have this hash, or nil.
func (p *Plan) readBackup(name, hash string) []skill.File {
	entries, _ := os.ReadDir(p.backups()) // there may be none
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), backupPrefix(hash)) {
			continue
		}

		listing, err := edits.List(filepath.Join(p.backups(), entry.Name(), name))
		if err != nil {
			continue
		}

		files, err := listing.Read()
		if err == nil && skill.Hash(files) == hash {
			return files
		}
	}

	return nil
}
