package memory

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/internal/guard"
	"github.com/shelf-skills/shelf/internal/text"
)

// ImportOptions steer [Store.Import] and [Store.ImportList].
type ImportOptions struct {
	Scope  Scope // default: as for a new memory of each one's type
	Type   Type  // of a list's items; default: User, or Project for a MEMORY.md
	DryRun bool
	Origin Origin
}

// An Imported says what became of each fact. One that fails never stops the rest.
type Imported struct {
	Added    []Memory `json:"added"`
	Known    []string `json:"known"`  // the memories that held a fact already
	Failed   []string `json:"failed"` // why
	Warnings []string `json:"warnings,omitempty"`
}

type importer struct {
	Imported
	store  *Store
	opts   ImportOptions
	taken  map[string]bool
	holder map[string]string // a fact's text, to its memory's name
}

func (s *Store) newImporter(opts ImportOptions) (*importer, error) {
	if err := cmp.Or(cmp.Or(opts.Scope, Team).Writable(), cmp.Or(opts.Type, User).check()); err != nil {
		return nil, err
	}
	existing := s.Scan().Memories
	im := &importer{Imported{[]Memory{}, []string{}, []string{}, nil}, s, opts, stems(existing), map[string]string{}}
	for _, m := range existing {
		if m.Scope != Private || opts.Scope != Team { // sharing a private fact is not repeating it
			im.holder[m.fact()] = m.Name
		}
	}
	return im, nil
}

func (m Memory) fact() string { return text.Line(cmp.Or(m.Body, m.Description)) }

// Import takes a folder of memories such as Claude Code's, one memory's file,
// or a file that holds a list. A memory's file is copied byte for byte.
func (s *Store) Import(ctx context.Context, path string, opts ImportOptions) (Imported, error) {
	im, err := s.newImporter(opts)
	if err != nil {
		return Imported{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return Imported{}, fault.New("not_found", "%w", err).WithHint("give a folder of memories, a file, or - for a list on standard input")
	}
	paths := []string{path}
	if info.IsDir() {
		if paths, err = markdownIn(path); err != nil {
			return Imported{}, err
		}
	}
	for _, file := range paths {
		data, err := fsx.ReadFile(file, MaxSize)
		switch {
		case err != nil:
			im.Failed = append(im.Failed, err.Error())
		case strings.EqualFold(filepath.Base(file), IndexFile):
			if !generated(data) {
				im.addList(ctx, data, Project)
			}
		case info.IsDir() || hasFrontmatter(data):
			im.addFile(ctx, file, data)
		default:
			im.addList(ctx, data, User)
		}
	}
	return im.finish(ctx)
}

func markdownIn(dir string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); isMemoryFile(name) || strings.EqualFold(name, IndexFile) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}

// ImportList makes a memory of each item in a list pasted from another assistant.
func (s *Store) ImportList(ctx context.Context, list []byte, opts ImportOptions) (Imported, error) {
	im, err := s.newImporter(opts)
	if err != nil {
		return Imported{}, err
	}
	im.addList(ctx, list, User)
	return im.finish(ctx)
}

func (im *importer) finish(ctx context.Context) (Imported, error) {
	if len(im.Added)+len(im.Known)+len(im.Failed) == 0 {
		return im.Imported, fault.New("empty", "found nothing to import").WithHint("give a folder of .md files, or a list with one fact on each line")
	}
	if !im.opts.DryRun {
		im.Warnings = append(im.Warnings, im.store.Refresh()...)
	}
	return im.Imported, ctx.Err()
}

func (im *importer) addList(ctx context.Context, list []byte, kind Type) {
	if checkText(list) != nil {
		im.Failed = append(im.Failed, "the list is not UTF-8 text; save it as UTF-8")
		return
	}
	for _, item := range listItems(text.LF(text.Decode(list))) {
		m, err := im.store.render(Draft{Body: item, Type: cmp.Or(im.opts.Type, kind), Scope: im.opts.Scope})
		if name := freeName(m.Name, im.taken); err == nil && name != m.Name {
			m, err = im.store.render(Draft{Name: name, Body: item, Type: m.Type, Scope: m.Scope})
		}
		im.add(ctx, m, err)
	}
}

func (im *importer) addFile(ctx context.Context, path string, data []byte) {
	m := Memory{Path: path, Scope: Team}
	err := m.parse(data)
	if m.Type == User {
		m.Scope = Private
	}
	if m.Name = m.stem(); !usableName(m.Name) {
		m.Name = nameFrom(m.Name)
	}
	m.Name, m.Scope = freeName(m.Name, im.taken), cmp.Or(im.opts.Scope, m.Scope)
	m.Path = filepath.Join(im.store.folder(m.Scope), m.Name+".md")
	im.add(ctx, m, err)
}

func (im *importer) add(ctx context.Context, m Memory, err error) {
	if name, known := im.holder[m.fact()]; known && err == nil {
		im.Known = append(im.Known, name)
		return
	}
	if err == nil && !im.opts.DryRun {
		var saved Saved
		saved, err = im.store.save(ctx, m, guard.Absent, im.opts.Origin)
		m = saved.Memory
	}
	if err != nil {
		im.Failed = append(im.Failed, err.Error())
		return
	}
	im.Added = append(im.Added, m)
	im.taken[strings.ToLower(m.Name)], im.holder[m.fact()] = true, m.Name
	for _, sign := range staleSigns(m.Body) {
		im.Warnings = append(im.Warnings, m.Name+": "+sign)
	}
}

var (
	itemMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:[-*+•]|\d+[.)])\s+|\d+、)?(?:\[[^\]]*\]\s+[-–—]\s+|\[[\d/-]+\][.:]?\s+)?`)
	})
	indexEntry = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[[^\]]*\]\([^):]+\.md\)`) })
)

// listItems takes the marked items of a list with the lines indented under
// them, or every line where none is marked. Prose around the items is the
// other assistant talking, and a link to a .md file is only an index entry.
func listItems(list string) []string {
	var marked, plain [][]string
	inItem := false
	for line := range strings.SplitSeq(list, "\n") {
		trimmed := strings.TrimSpace(line)
		if inItem && (trimmed == "" || line[0] == ' ' || line[0] == '\t') {
			marked[len(marked)-1] = append(marked[len(marked)-1], strings.TrimPrefix(line, "  "))
			continue
		}
		mark := itemMark().FindString(trimmed)
		if inItem = mark != ""; inItem {
			marked = append(marked, []string{trimmed[len(mark):]})
		} else if len(words(trimmed)) > 0 && trimmed[0] != '#' && !strings.HasPrefix(trimmed, "```") && !strings.HasSuffix(trimmed, ":") {
			plain = append(plain, []string{trimmed})
		}
	}
	if len(marked) == 0 {
		marked = plain
	}
	items := make([]string, len(marked))
	for i, lines := range marked {
		items[i] = strings.TrimSpace(strings.Join(lines, "\n"))
	}
	return slices.DeleteFunc(items, indexEntry().MatchString)
}
