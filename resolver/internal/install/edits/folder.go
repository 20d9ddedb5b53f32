// Package edits looks at an installed skill as it is on disk, to tell whether
// someone has edited it. It follows no link, and overlooks only cache litter.
package edits

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/skill"
)

// A Listing is what stat says of a path and everything beneath it.
type Listing struct {
	// Fingerprint changes when any file does. It is "" if nothing is there, and
	// survives renaming the path itself.
	Fingerprint string
	Newest      int64 // the time of the last change, in nanoseconds
	Mode        fs.FileMode
	Link        string // the target, if the path is a link

	root     string
	files    []listed
	modified map[string]int64 // made on first use
	Extras   []string         // links, repositories and whatever else no skill can hold
}

type listed struct {
	path string
	fsx.Stamp
}

// List takes the listing of root, which need not exist.
func List(root string) (*Listing, error) {
	l := &Listing{root: root}
	info, err := os.Lstat(root)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err != nil {
		return nil, err
	}

	var facts []byte
	l.Mode = info.Mode()
	switch {
	case l.Mode&fs.ModeSymlink != 0:
		l.Link, err = os.Readlink(root)
		facts = []byte("link " + l.Link)
	case l.Mode.IsDir():
		facts, err = l.gather(l.walk)
	default:
		stamp := fsx.StampOf(info)
		stamp.Changed = 0 // renaming moves it
		facts = stamp.Append(nil)
	}

	l.Fingerprint = fingerprint(facts)
	return l, err
}

func fingerprint(facts []byte) string {
	sum := sha256.Sum256(facts)
	return hex.EncodeToString(sum[:16])
}

// ListNew is [List] for a folder that has just been made from files. It reads no
// folder, which is most of the time of a listing: see BenchmarkList.
func ListNew(root string, files []skill.File) (*Listing, error) {
	paths := make([][]string, len(files))
	for i, file := range files {
		paths[i] = strings.Split(file.Path, "/")
		if slices.ContainsFunc(paths[i], fsx.Litter) {
			return List(root)
		}
	}
	slices.SortFunc(paths, slices.Compare) // as a walk meets them

	l := &Listing{root: root, Mode: fs.ModeDir}
	facts, err := l.gather(func(visit visitor) error {
		for _, parts := range paths {
			name := strings.Join(parts, "/")
			info, err := os.Lstat(filepath.Join(root, name))
			if err != nil {
				return err
			}
			visit(name, fsx.StampOf(info))
		}
		return nil
	})

	l.Fingerprint = fingerprint(facts)
	return l, err
}

// Exists reports whether anything is at the path.
func (l *Listing) Exists() bool { return l.Fingerprint != "" }

// Empty reports whether the path is a folder that holds only litter, if that.
func (l *Listing) Empty() bool { return l.Mode.IsDir() && len(l.files)+len(l.Extras) == 0 }

// Modified is the modification time of a listed file, in nanoseconds.
func (l *Listing) Modified(path string) int64 {
	if l.modified == nil {
		l.modified = make(map[string]int64, len(l.files))
		for _, file := range l.files {
			l.modified[file.path] = file.Modified
		}
	}
	return l.modified[path]
}

type visitor = func(path string, stamp fsx.Stamp)

func (l *Listing) walk(visit visitor) error {
	return fsx.Walk(l.root, func(name string) bool { return !fsx.Litter(name) }, visit)
}

// gather lists the files that each visits, and returns what their fingerprint is made of.
func (l *Listing) gather(each func(visitor) error) ([]byte, error) {
	facts, size := append(make([]byte, 0, 512), "folder "...), int64(0)
	err := each(func(name string, stamp fsx.Stamp) {
		repository := slices.Contains([]string{".git", ".hg", ".svn", ".jj"}, path.Base(name))
		if fsx.Litter(path.Base(name)) && !repository {
			return
		}

		facts = stamp.Append(append(append(facts, name...), 0))
		l.Newest = max(l.Newest, stamp.Newest())
		if repository || !stamp.Mode.IsRegular() || size+stamp.Size > 2*skill.MaxSize {
			l.Extras = append(l.Extras, name)
			return
		}

		size += stamp.Size
		l.files = append(l.files, listed{name, stamp})
	})

	return facts, err
}

// Read returns the listed regular files, sorted by path.
func (l *Listing) Read() ([]skill.File, error) {
	files := make([]skill.File, len(l.files))
	for i, file := range l.files {
		data, err := fsx.ReadFile(filepath.Join(l.root, file.path), 2*skill.MaxSize)
		if err != nil {
			return nil, err
		}
		files[i] = skill.File{Path: file.path, Exec: file.Mode&0o100 != 0, Data: data}
	}

	slices.SortFunc(files, func(a, b skill.File) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

// KeepsModes says whether files here have an executable bit.
const KeepsModes = runtime.GOOS != "windows"

// HasHash reports whether files are the skill with this content hash, as it is
// or as git checks it out. It needs no copy of the skill, but can miss one with
// mixed line endings; [Changed] cannot.
func HasHash(files []skill.File, hash string) bool {
	if skill.Hash(files) == hash {
		return true
	}

	for _, ending := range []string{"\n", "\r\n"} {
		converted := slices.Clone(files)
		for i := range converted {
			file := &converted[i]
			if linediff.IsText(file.Data) {
				file.Data = bytes.ReplaceAll(toLF(file.Data), []byte("\n"), []byte(ending))
			}
			file.Exec = file.Exec || (!KeepsModes && bytes.HasPrefix(file.Data, []byte("#!")))
		}

		if skill.Hash(converted) == hash {
			return true
		}
	}

	return false
}

// Changed lists the paths at which files differ from base, apart from line
// endings and modes that the platform lacks.
func Changed(base, files []skill.File) []string {
	before := make(map[string]skill.File, len(base))
	for _, file := range base {
		before[file.Path] = file
	}

	var changed []string
	for _, file := range files {
		old, existed := before[file.Path]
		modeChanged := existed && KeepsModes && old.Exec != file.Exec
		if !existed || modeChanged || !SameData(old.Data, file.Data) {
			changed = append(changed, file.Path)
		}
		delete(before, file.Path)
	}

	changed = slices.AppendSeq(changed, maps.Keys(before))
	slices.Sort(changed)
	return changed
}

// SameData compares two files' bytes, apart from the line endings of text.
func SameData(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	return linediff.IsText(a) && linediff.IsText(b) && bytes.Equal(toLF(a), toLF(b))
}

// ByPath indexes files.
func ByPath(files []skill.File) map[string]*skill.File {
	index := make(map[string]*skill.File, len(files))
	for i := range files {
		index[files[i].Path] = &files[i]
	}
	return index
}

// Unconverted returns files with the line endings of base, and its modes where
// the platform lacks them, so that only edits tell the two apart.
func Unconverted(base, files []skill.File) []skill.File {
	before, files := ByPath(base), slices.Clone(files)
	for i := range files {
		file, old := &files[i], before[files[i].Path]
		if old == nil {
			continue
		}
		if !KeepsModes {
			file.Exec = old.Exec
		}

		if linediff.IsText(old.Data) && linediff.IsText(file.Data) && !bytes.Equal(old.Data, file.Data) {
			text, _ := linediff.Merge(string(old.Data), string(file.Data), string(old.Data), "", "")
			file.Data = []byte(text)
		}
	}

	return files
}

func toLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }
