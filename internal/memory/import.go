package memory

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// ImportOptions steer [Store.Import] and [Store.ImportList].
type ImportOptions struct {
	Scope  Scope // default: by each one's type; the type User is always private
	Type   Type  // of a list's items; default: User, or Project for a MEMORY.md or the team
	DryRun bool
	Origin Origin
}

// An Imported says what became of each fact. One that fails never stops the rest.
type Imported struct {
	Added    []Memory `json:"added"`
	Known    []string `json:"known"`   // the memories that held a fact already
	Skipped  []string `json:"skipped"` // what was not taken for a fact, and why
	Failed   []string `json:"failed"`  // why
	Warnings []string `json:"warnings,omitempty"`
}

type importer struct {
	Imported
	store  *Store
	opts   ImportOptions
	taken  map[string]bool
	number map[string]int      // the last that each name was given
	byFact map[string][]Memory // by the fact that they hold, on one line
}

func (s *Store) newImporter(opts ImportOptions) (*importer, error) {
	if err := cmp.Or(cmp.Or(opts.Scope, Team).Writable(), cmp.Or(opts.Type, User).check()); err != nil {
		return nil, err
	}

	existing := s.With(ForPerson).Scan().Memories
	im := &importer{
		Imported: Imported{Added: []Memory{}, Known: []string{}, Skipped: []string{}, Failed: []string{}},
		store:    s, opts: opts, taken: stems(existing), number: map[string]int{}, byFact: map[string][]Memory{},
	}

	for _, m := range existing {
		if !m.withheld() {
			im.indexFact(m)
		}
	}
	return im, nil
}

// freeName goes on from the name's last number, since many facts may start with the same words.
func (im *importer) freeName(name string) string {
	free, number := freeNameFrom(name, max(im.number[name], 1), im.taken)
	im.number[name] = number
	return free
}

func (im *importer) indexFact(m Memory) {
	fact := text.Line(m.fact())
	im.byFact[fact] = append(im.byFact[fact], m)
}

// Import takes a folder of memories such as Claude Code's, one memory's file,
// or a file that holds a list. A memory's file is copied byte for byte.
func (s *Store) Import(ctx context.Context, path string, opts ImportOptions) (Imported, error) {
	im, err := s.newImporter(opts)
	if err != nil {
		return Imported{}, err
	}

	info, err := os.Stat(path)
	if err != nil {
		return Imported{}, fault.New(fault.NotFound, "%w", err).
			WithHint("give a folder of memories, a file, or - for a list on standard input")
	}

	paths := []string{path}
	if info.IsDir() {
		if paths, err = im.markdownIn(path); err != nil {
			return Imported{}, err
		}
	}

	for _, file := range paths {
		data, err := fsx.ReadFile(file, MaxSize)
		switch {
		case err != nil:
			im.Failed = append(im.Failed, err.Error())
		case strings.EqualFold(filepath.Base(file), IndexFile):
			im.addList(ctx, file, data, Project)
		case info.IsDir() || isOneMemory(data):
			im.addFile(ctx, file, data)
		default:
			im.addList(ctx, file, data, User)
		}
	}

	return im.finish(ctx)
}

// markdownIn lists the files to import, and names the rest as skipped.
func (im *importer) markdownIn(dir string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(dir, name)
		switch {
		case fsx.Litter(name) || name == ".gitignore":
		case entry.IsDir():
			im.skip(path, "a folder; import it by itself")
		case isMemoryFile(name) || strings.EqualFold(name, IndexFile):
			paths = append(paths, path)
		default:
			im.skip(path, "not named like a memory; import it by itself if it holds facts")
		}
	}

	return paths, err
}

// isOneMemory tells a memory's file from a list, which may have frontmatter too.
func isOneMemory(data []byte) bool {
	doc, err := skill.Parse(data, "")
	if err != nil {
		return true // importing it reports the error
	}
	return declaredType(doc) != "" || doc.Name != "" || fieldNamed(doc.Fields, "description").Text != ""
}

// ImportList makes a memory of each item in a list pasted from another
// assistant. Text with a memory's frontmatter is one memory.
func (s *Store) ImportList(ctx context.Context, list []byte, opts ImportOptions) (Imported, error) {
	im, err := s.newImporter(opts)
	if err != nil {
		return Imported{}, err
	}

	if isOneMemory(list) {
		im.addFile(ctx, pastedInput, list)
	} else {
		im.addList(ctx, pastedInput, list, User)
	}
	return im.finish(ctx)
}

// pastedInput stands for the path of text that has none.
const pastedInput = "the input"

func (im *importer) finish(ctx context.Context) (Imported, error) {
	if len(im.Added)+len(im.Known)+len(im.Failed) == 0 {
		problem := "found nothing to import"
		if len(im.Skipped) > 0 {
			problem += "; skipped " + text.Some(im.Skipped, 20)
		}
		return im.Imported, fault.New(fault.Empty, "%s", problem).
			WithHint("give a folder of .md files, or a list with one fact on each line")
	}

	if !im.opts.DryRun {
		im.Warnings = append(im.Warnings, im.store.Refresh()...)
	}
	return im.Imported, ctx.Err()
}

func (im *importer) skip(where, why string) {
	im.Skipped = append(im.Skipped, where+": "+why)
}

func (im *importer) addList(ctx context.Context, path string, list []byte, kind Type) {
	if checkText(list) != nil {
		im.Failed = append(im.Failed, path+" is not UTF-8 text; save it as UTF-8")
		return
	}

	if im.opts.Scope == Team {
		kind = Project
	}

	kind = cmp.Or(im.opts.Type, kind)

	items, skipped := readList(text.Decode(list))
	for _, line := range skipped {
		repeatsAFile := isGeneratedIndex(list) && line.why == whyIndexEntry
		if !repeatsAFile {
			im.skip(fmt.Sprintf("%s, line %d", path, line.number), line.why+": "+text.Line(secret.Redact(line.text)))
		}
	}

	for _, item := range items {
		draft := Draft{Body: item.text, Type: kind, Scope: im.opts.Scope}
		if kind == User {
			draft.Scope = Private
		}

		m, err := im.store.render(draft)
		if err == nil && im.isKnown(m, "") {
			continue
		}

		draft.Name = im.freeName(m.Name)
		if err == nil && draft.Name != m.Name {
			m, err = im.store.render(draft)
		}
		if err == nil {
			err = im.add(ctx, m)
		}
		if err != nil {
			im.Failed = append(im.Failed, fmt.Sprintf("%s, line %d: %v", path, item.number, err))
		}
	}
}

func (im *importer) addFile(ctx context.Context, path string, data []byte) {
	m := Memory{Path: path}
	if err := m.parse(data); err != nil {
		im.Failed = append(im.Failed, err.Error())
		return
	}

	document := text.Decode(data)
	if strings.Contains(document, "\x00") { // its type cannot be read
		im.Failed = append(im.Failed, path+" is not UTF-8 text; save it as UTF-8")
		return
	}

	if strings.TrimSpace(document) == "" {
		im.skip(path, "empty")
		return
	}

	m.Scope = cmp.Or(im.opts.Scope, Team)
	if m.Type == User || (im.opts.Scope == "" && m.mayBePrivate()) {
		m.Scope = Private
	}

	m.Name = m.stem()
	switch {
	case path == pastedInput:
		m.Name = nameFrom(m.Description)
	case !usableName(m.Name):
		m.Name = nameFrom(m.Name)
	}

	if im.isKnown(m, m.Name) {
		return
	}

	m.Name = im.freeName(m.Name)
	m.Path = im.store.pathFor(m)
	if err := im.add(ctx, m); err != nil {
		im.Failed = append(im.Failed, fmt.Sprintf("%s: %v", path, err))
	}
}

// isKnown looks for a memory that holds the fact already, and records it. A
// file's name is part of its fact: staging.md and prod.md may say the same.
func (im *importer) isKnown(m Memory, fileName string) bool {
	for _, existingMemory := range im.byFact[text.Line(m.fact())] {
		sharing := im.opts.Scope == Team && m.Scope == Team && existingMemory.Scope == Private
		sameName := fileName == "" || isNameOrNumbered(existingMemory.stem(), fileName)
		if sameName && !sharing {
			im.Known = append(im.Known, existingMemory.Name)
			return true
		}
	}
	return false
}

// isNameOrNumbered reports whether freeName could have made given of wanted.
func isNameOrNumbered(given, wanted string) bool {
	number, numbered := strings.CutPrefix(given, wanted+"-")
	return given == wanted || (numbered && strings.Trim(number, "0123456789") == "")
}

func (im *importer) add(ctx context.Context, m Memory) error {
	if !im.opts.DryRun {
		saved, err := im.store.create(ctx, m, im.opts.Origin)
		if err != nil {
			return err
		}
		m = saved.Memory
	}

	im.Added = append(im.Added, m)
	im.taken[strings.ToLower(m.Name)] = true
	im.indexFact(m)

	if im.opts.Scope == Team && m.Scope == Private {
		im.Warnings = append(im.Warnings, m.Name+" is of the type user, so it stays private")
	}

	for _, sign := range staleSigns(m.Body) {
		im.Warnings = append(im.Warnings, m.Name+": "+sign)
	}
	return nil
}
