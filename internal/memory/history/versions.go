package history

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

const (
	historyFormat = 1
	versionSuffix = ".version"
	outsideAuthor = "(outside shelf)"
)

// A Version is one state of a file. Its Hash is [Absent] where the file was deleted.
type Version struct {
	Number       int       `json:"number"` // from 1
	Hash         string    `json:"hash"`
	Time         time.Time `json:"time"`
	Author       string    `json:"author"`
	Conversation string    `json:"conversation,omitempty"`
	Reason       string    `json:"reason,omitempty"`
	// Together names all the files that one edit changed, if there were several.
	Together []string `json:"together,omitempty"`
}

// A version's file is this header on one line, and then the content.
type header struct {
	Format int    `json:"format"`
	Path   string `json:"path"`
	Version
}

func (f file) versionPath(number int) string {
	return filepath.Join(f.history, strconv.Itoa(number)+versionSuffix)
}

func (f file) versionNumbers() ([]int, error) {
	entries, err := os.ReadDir(f.history)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}

	var versionNumbers []int
	for _, entry := range entries {
		if number, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), versionSuffix)); err == nil {
			versionNumbers = append(versionNumbers, number)
		}
	}

	slices.Sort(versionNumbers)
	return versionNumbers, err
}

func (f file) load(number int) (Version, []byte, error) {
	path := f.versionPath(number)
	data, err := fsx.ReadFile(path, 2*skill.MaxDocumentSize)
	if errors.Is(err, fs.ErrNotExist) {
		return Version{}, nil, fault.New(fault.NotFound, "%s has no version %d", f.name, number).
			WithHint("see its versions with shelf history")
	} else if err != nil {
		return Version{}, nil, err
	}

	line, content, _ := bytes.Cut(data, []byte("\n"))
	var h header
	err = json.Unmarshal(line, &h)
	if h.Format > historyFormat {
		return Version{}, nil, fault.New(fault.NewerFormat, "%s has format version %d, and this shelf reads up to %d", path, h.Format, historyFormat).
			WithHint("upgrade shelf")
	}
	if err != nil || (h.Hash != Absent && h.Hash != Hash(content)) {
		return Version{}, nil, fault.New(fault.BadHistory, "%s is damaged", path).
			WithHint("move that file away to go on without it")
	}
	return h.Version, content, nil
}

func (f file) save(version Version, content []byte) error {
	line, err := json.Marshal(header{historyFormat, f.name, version})
	if err != nil {
		return err
	}
	return fsx.WriteFile(f.versionPath(version.Number), slices.Concat(line, []byte("\n"), content), 0o600)
}

// record saves the next version, after the current content if history lacks that.
func (f file) record(current []byte, currentHash string, next Version, content []byte) error {
	versionNumbers, err := f.versionNumbers()
	last := Version{Hash: Absent}
	if len(versionNumbers) > 0 {
		last, _, err = f.load(versionNumbers[len(versionNumbers)-1])
	}
	if err != nil {
		return err
	}

	if last.Hash != currentHash {
		last = f.outsideVersion(last.Number+1, currentHash)
		if err := f.save(last, current); err != nil {
			return err
		}
	}

	next.Number, next.Time = last.Number+1, time.Now().UTC()
	return f.save(next, content)
}

// outsideVersion describes the file as an edit made outside shelf left it.
func (f file) outsideVersion(number int, hash string) Version {
	version := Version{Number: number, Hash: hash, Time: time.Now().UTC(), Author: outsideAuthor}
	if info, err := os.Stat(f.path); err == nil {
		version.Time = info.ModTime().UTC()
	}
	return version
}

// History lists a file's versions, oldest first. The last is the file as it is
// now, under the number that the next write will save it as, if none has yet.
func (s *Store) History(path string) ([]Version, error) {
	f, err := s.locate(path)
	if err != nil {
		return nil, err
	}

	versionNumbers, err := f.versionNumbers()
	if err != nil {
		return nil, err
	}

	versions, last := []Version{}, Version{Hash: Absent}
	for _, number := range versionNumbers {
		if last, _, err = f.load(number); err != nil {
			return nil, err
		}
		versions = append(versions, last)
	}

	_, hash, err := f.read()
	if err == nil && hash != last.Hash {
		versions = append(versions, f.outsideVersion(last.Number+1, hash))
	}
	return versions, err
}

// Content returns the bytes of one of the versions that [Store.History] listed.
func (s *Store) Content(path string, version Version) ([]byte, error) {
	f, err := s.locate(path)
	if err != nil {
		return nil, err
	}
	if current, hash, err := f.read(); err == nil && hash == version.Hash {
		return current, nil
	}

	_, content, err := f.load(version.Number)
	return content, err
}

// Previous asks [Store.Rollback] for the version before the current one.
const Previous = -1

// Rollback writes an old version as a new one, so that it can be undone too.
// Version 0 is the file before it existed. Of change, Data and Delete are not used.
func (s *Store) Rollback(ctx context.Context, change Change, number int) (restored Version, err error) {
	versions, err := s.History(change.Path)
	if err != nil {
		return restored, err
	}

	onlyOutsideEdit := len(versions) == 1 && versions[0].Author == outsideAuthor
	if len(versions) == 0 || (number == Previous && onlyOutsideEdit) {
		return restored, fault.New(fault.NotFound, "%s has no earlier version", change.Path)
	}

	versions = slices.Insert(versions, 0, Version{Hash: Absent})
	i := slices.IndexFunc(versions, func(v Version) bool { return v.Number == number })
	if number == Previous {
		i = len(versions) - 2
	} else if i < 0 {
		return restored, fault.New(fault.NotFound, "%s has no version %d", change.Path, number).
			WithHint("see its versions with shelf history")
	}

	restored = versions[i]
	change.Delete = restored.Hash == Absent
	if !change.Delete {
		if change.Data, err = s.Content(change.Path, restored); err != nil {
			return restored, err
		}
	}

	if change.IfHash == "" {
		change.IfHash = versions[len(versions)-1].Hash
	}

	change.Reason = fmt.Sprintf("rolled back to version %d", restored.Number)
	_, err = s.Write(ctx, change)
	return restored, err
}
