package recall

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/skill"
)

// An Edit is new text for a memory, a note or a file of a skill.
type Edit struct {
	Name   string
	File   string // within a skill; "" is its SKILL.md
	Text   []byte
	Old    string // if set, Text replaces only this, which must occur once
	IfHash string
	Author string
}

// A Written file has a new hash.
type Written struct {
	Path     string   `json:"path"`
	Hash     string   `json:"hash"`
	Warnings []string `json:"warnings,omitempty"`
}

// Write makes an edit. A SKILL.md or a memory given no frontmatter keeps its own.
func (s *Store) Write(ctx context.Context, skills *index.Index, edit Edit) (Written, error) {
	kind, bare := Split(edit.Name)
	if kind != "" && edit.File != "" {
		return Written{}, fault.Usage("a %s is one file, so leave out %q", kind, edit.File)
	}

	path, isSkillDocument, err := s.target(skills, edit)
	mayCreate := edit.Old == "" && cmp.Or(edit.IfHash, history.Absent) == history.Absent
	if kind == Memory && mayCreate && fault.Is(err, fault.NotFound) {
		return s.addMemory(ctx, bare, edit)
	}
	if err != nil {
		return Written{}, err
	}

	current, hash, err := s.versions.Read(path)
	if err != nil {
		return Written{}, err
	}

	change := history.Change{Path: path, Data: edit.Text, IfHash: cmp.Or(edit.IfHash, hash), Author: edit.Author}
	switch {
	case hash != change.IfHash && hash != "sha256:"+change.IfHash:
		return Written{}, fault.New(fault.Stale, "%w", &history.StaleError{Path: path, Hash: hash, Current: current}).
			WithHint("make the change again on the current text, with --if-hash %s", hash)
	case edit.Old != "":
		if change.Data, err = replaceOnce(current, edit.Old, string(edit.Text)); err != nil {
			return Written{}, err
		}
	case len(bytes.TrimSpace(edit.Text)) == 0:
		return Written{}, fault.Usage("the new text of %s is empty", edit.Name)
	case isSkillDocument:
		if change.Data, err = keepFrontmatter(current, edit.Text); err != nil {
			return Written{}, err
		}
	}

	if kind == Memory {
		saved, err := s.memories.Edit(ctx, bare, memory.Edit{File: change.Data, IfHash: change.IfHash}, memory.Origin{Author: edit.Author})
		return Written{saved.Path, saved.Hash, saved.Warnings}, err
	}

	if isSkillDocument {
		if _, err := skill.Parse(change.Data, edit.Name); err != nil {
			return Written{}, err
		}
	}

	hash, err = s.versions.Write(ctx, change)
	written := Written{Path: path, Hash: hash}
	if err == nil && kind == Note {
		if _, err := s.notes.Choose(filepath.Base(path)); err != nil {
			written.Warnings = []string{"it is not the active note: " + err.Error()}
		}
	}
	return written, err
}

func (s *Store) addMemory(ctx context.Context, name string, edit Edit) (Written, error) {
	draft, err := memory.ReadDraft(edit.Text)
	if err != nil {
		return Written{}, err
	}

	draft.Name = name
	saved, err := s.memories.Add(ctx, draft, memory.Origin{Author: edit.Author})
	return Written{saved.Path, saved.Hash, saved.Warnings}, err
}

// target finds the file to write, and tells whether it is a SKILL.md.
func (s *Store) target(skills *index.Index, edit Edit) (path string, isSkillDocument bool, err error) {
	kind, bare := Split(edit.Name)
	if kind == "" {
		entry, err := skills.Find(bare)
		if err != nil {
			return "", false, err
		}
		if edit.File == "" || filepath.Clean(edit.File) == filepath.Base(entry.Path) {
			return entry.Path, true, nil
		}

		dir, err := fsx.Resolve(entry.Dir)
		if err != nil {
			return "", false, err
		}
		if !filepath.IsLocal(edit.File) {
			return "", false, fault.New(fault.UnsafePath, "%q is outside the skill %s", edit.File, entry.Name)
		}

		path, err = fsx.ResolveWithin(dir, filepath.Join(dir, edit.File))
		return path, false, err
	}

	document, err := s.Load(edit.Name)
	if err == nil {
		return document.Path, false, nil
	}
	if kind == Note && skill.SafeName(bare) {
		return filepath.Join(history.Notes(s.root), strings.TrimSuffix(bare, ".md")+".md"), false, nil
	}
	return "", false, err
}

func replaceOnce(current []byte, old, replacement string) ([]byte, error) {
	content := text.Decode(current)
	if strings.Contains(content, "\r\n") && !strings.Contains(content, old) {
		crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		old, replacement = crlf.Replace(old), crlf.Replace(replacement)
	}

	if n := strings.Count(content, old); n != 1 {
		return nil, fault.Usage("the old text occurs %d times, and must occur once", n)
	}
	return []byte(strings.Replace(content, old, replacement, 1)), nil
}

// Body returns a skill's instructions and the hash of its SKILL.md, both from one
// reading.
func Body(entry index.Entry) (body, hash string, err error) {
	data, err := entry.ReadFile(filepath.Base(entry.Path))
	if err != nil {
		return "", "", err
	}

	parsed, err := skill.Parse(data, entry.Name)
	if err != nil {
		return "", "", err
	}
	return parsed.Body, history.Hash(data), nil
}
