// Package notes keeps a task's state in a Markdown file, so that it outlasts a cleared
// context window.
//
// Start with [Open]. An empty name means the active note, which is the one last worked
// on in this checkout. An edit changes only the lines that it concerns. Every write
// goes through package history, so it can be undone and concurrent writers lose
// nothing.
package notes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/skill"
)

const (
	folder  = ".agent-notes"
	archive = folder + "/archive"
)

// ErrNone says that the project has no note.
var ErrNone = fault.New(fault.NoNote, "there is no task note in %s", folder).WithHint(`start one: shelf notes new NAME --goal "..."`)

// A Book is one project's notes.
type Book struct {
	root       string
	store      *history.Store
	choiceFile string // names the active note
}

// A Writer says who makes a change, and on what condition.
type Writer struct {
	Author, Conversation string
	IfHash               string // what the note's hash must still be; "" skips the check
}

func (w Writer) change(file string, data []byte, hash, reason string) history.Change {
	return history.Change{Path: file, Data: data, IfHash: hash, Author: w.Author, Conversation: w.Conversation, Reason: reason}
}

// check returns an error if the note no longer has IfHash. It runs before an edit,
// whose own failure would hide that the note has changed.
func (w Writer) check(n *Note, data []byte) error {
	if w.IfHash == "" || w.IfHash == n.Hash || "sha256:"+w.IfHash == n.Hash {
		return nil
	}
	return fault.New(fault.Stale, "%w", &history.StaleError{Path: n.Path, Hash: n.Hash, Current: []byte(text.Decode(data))}).
		WithHint("make the change again on the current text, with --if-hash %s", n.Hash)
}

// Open returns the notes of the project at root. It writes nothing.
func Open(root string, dirs home.Dirs) (*Book, error) {
	root, err := fsx.Resolve(root)
	if err != nil {
		return nil, err
	}

	store, err := history.Open(root, dirs)
	return &Book{root, store, filepath.Join(dirs.Project(root), "active-note.json")}, err
}

// files lists the notes by name, without reading them.
func (b *Book) files() ([]*Note, error) {
	entries, err := os.ReadDir(history.Notes(b.root))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}

	found := []*Note{}
	for _, entry := range entries {
		file, ext := entry.Name(), path.Ext(entry.Name())
		if !strings.EqualFold(ext, ".md") || !isNoteName(strings.TrimSuffix(file, ext)) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			found = append(found, &Note{Name: strings.TrimSuffix(file, ext), Path: folder + "/" + file, Updated: info.ModTime()})
		}
	}
	return found, nil
}

func isNoteName(name string) bool {
	return name != "" && name[0] != '.' && !strings.EqualFold(name, "README")
}

func (b *Book) read(n *Note) (data []byte, err error) {
	if data, n.Hash, err = b.store.Read(n.Path); err != nil {
		return nil, err
	}
	if n.Hash == history.Absent {
		return nil, fault.New(fault.NotFound, "%s does not exist now", n.Path)
	}

	if decoded := text.Decode(data); !utf8.ValidString(decoded) || strings.Contains(decoded, "\x00") {
		return nil, fault.New(fault.Encoding, "%s is not UTF-8 text", n.Path).WithHint("save it as UTF-8")
	} else if text.EndsLinesInCR(decoded) {
		return nil, fault.New(fault.Encoding, "the lines of %s end in a bare carriage return", n.Path).
			WithHint("save it with LF or CRLF line endings")
	}

	n.fill(parse(data))
	return data, nil
}

// List gives every note: the active one, if there is one, and then the rest by
// name. One that cannot be read has a warning that says why, and no entries.
func (b *Book) List() ([]*Note, error) {
	all, err := b.files()
	if err != nil {
		return nil, err
	}

	b.readAll(all)

	i := b.activeIndex(all)
	if i < 0 {
		return all, nil
	}

	all[i].Active = true
	return slices.Concat(all[i:i+1], all[:i], all[i+1:]), nil
}

func (b *Book) readAll(all []*Note) {
	for _, n := range all {
		if _, err := b.read(n); err != nil {
			n.fill(parse(nil))
			n.Warnings = []string{err.Error()}
		}
	}
}

// Get reads one note. With no notes, the error is [ErrNone]. With no name and
// no active note, it is an [UnchosenError].
func (b *Book) Get(name string) (*Note, error) {
	n, _, err := b.get(name)
	return n, err
}

func (b *Book) get(name string) (*Note, []byte, error) {
	n, err := b.find(name)
	if err != nil {
		return nil, nil, err
	}

	data, err := b.read(n)
	if err != nil {
		return nil, nil, err
	}
	return n, data, nil
}

// find looks up a note, without reading it.
func (b *Book) find(name string) (*Note, error) {
	all, err := b.files()
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, ErrNone
	}
	if name == "" {
		return b.active(all)
	}

	for _, n := range all {
		if name == n.Name || name == n.Path || name == path.Base(n.Path) {
			return n, nil
		}
	}
	return nil, fault.New(fault.NotFound, "there is no note %q", name).WithHint("see them with shelf notes list")
}

// New writes a note that does not exist yet.
func (b *Book) New(ctx context.Context, name string, draft Draft, w Writer) (*Note, error) {
	name = strings.TrimSuffix(name, ".md")
	if !isNoteName(name) || !skill.SafeName(name) {
		return nil, fault.Usage("%q cannot name a note", name).WithHint("use a plain file name, such as fix-login")
	}

	file := folder + "/" + name + ".md"
	_, err := b.store.Write(ctx, w.change(file, draft.render(name), history.Absent, "new note"))
	if isStale(err) {
		return nil, fault.New(fault.Exists, "%s exists already", file).
			WithHint("choose another name, or see it: shelf notes show %s", text.ShellWord(name))
	} else if err != nil {
		return nil, err
	}
	return b.Choose(file)
}

func isStale(err error) bool {
	var stale *history.StaleError
	return errors.As(err, &stale)
}

// Edit changes a note, and returns it with the words of the entry concerned.
// Without [Writer.IfHash], it starts again if another writer came in between.
func (b *Book) Edit(ctx context.Context, name string, edit Edit, w Writer) (n *Note, entry string, err error) {
	for {
		var data []byte
		if n, data, err = b.get(name); err != nil {
			return nil, "", err
		}
		if err = w.check(n, data); err != nil {
			return nil, "", err
		}
		if entry, err = n.doc.apply(edit); err != nil {
			return nil, "", err
		}
		if data, err = n.doc.bytes(); err != nil {
			return nil, "", err
		}

		n.Hash, err = b.store.Write(ctx, w.change(n.Path, data, n.Hash, fmt.Sprintf("%s: %s", edit.Section, entry)))
		if err == nil {
			n.Updated, n.Warnings = time.Now(), nil
			n.fill(n.doc)
			return n, entry, b.saveChoice(n)
		} else if !isStale(err) || w.IfHash != "" || ctx.Err() != nil {
			return nil, "", err
		}

		name = n.Path
	}
}

// Archive moves a note to the archive folder, and returns it with its new path.
func (b *Book) Archive(ctx context.Context, name string, w Writer) (*Note, error) {
	n, data, err := b.get(name)
	if err == nil {
		err = w.check(n, data)
	}
	if err != nil {
		return nil, err
	}

	target := archive + "/" + n.Name + ".md"
	for number := 2; ; number++ {
		_, err = b.store.Write(ctx, w.change(target, data, history.Absent, "archived"))
		if !isStale(err) {
			break
		}
		target = fmt.Sprintf("%s/%s-%d.md", archive, n.Name, number)
	}

	if err != nil {
		return nil, err
	}

	remove := w.change(n.Path, nil, n.Hash, "archived as "+target)
	remove.Delete = true
	if _, err = b.store.Write(ctx, remove); err != nil {
		remove.Path, remove.IfHash, remove.Reason = target, n.Hash, "archiving failed"
		_, undone := b.store.Write(ctx, remove)
		return nil, errors.Join(err, undone)
	}

	n.Path = target
	return n, b.clearChoice(n)
}
