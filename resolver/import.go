package resolver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/adopt"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// ImportOptions are those of [Project.Import].
type ImportOptions struct {
	DryRun  bool // report what would happen, and write only to the cache
	Offline bool // use only the cache and the disk

	AllowHiddenText bool // as [ChangeOptions.AllowHiddenText]
}

// An ImportReport says what [Project.Import] did, or in a dry run would do.
type ImportReport struct {
	Skills   []Imported `json:"skills"`   // sorted by name
	Failures []string   `json:"failures"` // skills left out, and sources that could not be reached
	Warnings []string   `json:"warnings"`
	DryRun   bool       `json:"dry_run"`
}

// Imported is one adopted skill.
type Imported struct {
	Name    string      `json:"name"`
	Source  string      `json:"source"`
	State   ImportState `json:"state"`
	Differs []string    `json:"differs,omitempty"` // files that are not as the source has them
}

// An ImportState says how an adopted folder compares with its source.
type ImportState string

// The states. An import keeps every folder as it is. The next change replaces an
// older one; one that is edited or differs counts as edited from then on.
const (
	ImportSame      ImportState = "same"
	ImportInstalled ImportState = "installed" // there was no folder
	ImportInPlace   ImportState = "in_place"  // the folder is its own source
	ImportOlder     ImportState = "older"     // it is as it was installed, and the source has moved on
	ImportEdited    ImportState = "edited"    // the source is as it was, and the folder is not
	ImportDiffers   ImportState = "differs"   // nothing tells which of the two changed
)

// An adoption is what becomes of one name. It has no State if that is nothing.
type adoption struct {
	Imported
	entry            manifest.Entry
	record           adopt.Record
	dir              string   // the real folder, if there is one
	spares           []string // links and exact copies that make way for shelf's links
	installed        bool     // dir becomes the installed copy
	failure, warning string
}

// Import puts the skills that are in agents' folders, or in a lock of the
// skills CLI, into the manifest and the lock. It changes no skill's bytes. What
// it cannot do for one skill is in the report's Failures, and does not stop the others.
func (p *Project) Import(ctx context.Context, opts ImportOptions) (*ImportReport, error) {
	s, err := p.begin(ctx, access{readOnly: opts.DryRun, offline: opts.Offline})
	if err != nil {
		return nil, err
	}
	defer s.close()

	all, err := s.adoptions(ctx)
	if err != nil {
		return nil, err
	}

	report := &ImportReport{Skills: []Imported{}, Failures: []string{}, Warnings: []string{}, DryRun: opts.DryRun}
	taken := map[string]string{}
	for name, entry := range s.manifest.Skills {
		taken[s.from.ID(entry.Source)] = name
	}

	var adopted []*adoption
	for _, a := range all {
		id := s.from.ID(a.entry.Source)
		if other := taken[id]; other != "" && a.State != "" {
			a.State = ""
			if other != a.Name {
				a.warning = "left as it is, being the same skill as " + other
			}
		}

		s.screenAdoption(ctx, a, opts.AllowHiddenText)
		if a.failure != "" {
			report.Failures = append(report.Failures, a.Name+": "+a.failure)
		}
		if a.warning != "" {
			report.Warnings = append(report.Warnings, a.Name+": "+a.warning)
		}

		if a.State != "" {
			a.Source, taken[id], s.manifest.Skills[a.Name] = a.entry.Source.String(), a.Name, a.entry
			adopted, report.Skills = append(adopted, a), append(report.Skills, a.Imported)
		}
	}

	if len(adopted) == 0 {
		return report, nil
	}

	solved, err := s.resolve(ctx, graph.Request{})
	if err == nil {
		err = s.enforceTrust(ctx, solved.Lock)
	}
	if err == nil {
		err = s.screenImported(ctx, solved.Lock, opts.AllowHiddenText, report)
	}
	if err != nil || opts.DryRun {
		return report, err
	}

	notes, err := s.adopt(ctx, adopted, &change{Result: solved})
	report.Warnings = append(report.Warnings, notes...)
	return report, err
}

// adoptions looks at every skill that shelf does not follow a source for yet.
func (s *session) adoptions(ctx context.Context) ([]*adoption, error) {
	records, err := adopt.ReadRecords(s.root, s.opts.Global)
	if err != nil {
		return nil, err
	}

	paths, byFolder := adopt.Scan(s.layout), map[string]adopt.Record{}
	for name, record := range records {
		if paths[name] == nil { // the key is the name as written, not the folder
			name = adopt.FolderName(name)
		}
		byFolder[name], paths[name] = record, slices.Clip(paths[name])
	}

	s.opts.Progress("Resolving", 0, 0)
	var all []*adoption
	var group sync.WaitGroup
	permits := make(chan struct{}, source.Parallel)
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		record, recorded := byFolder[name]
		_, isLocked := s.locked[name]
		entry, isRoot := s.manifest.Skills[name]
		if retry := recorded && s.inPlace(entry.Source) != ""; name == manifest.Reserved || ((isLocked || isRoot) && !retry) {
			continue
		}

		a := &adoption{Imported: Imported{Name: name}, record: record}
		all = append(all, a)
		permits <- struct{}{}
		group.Go(func() {
			defer func() { <-permits }()
			if err := s.consider(ctx, a, paths[name]); err != nil {
				a.State, a.failure = "", "not imported: "+withHint(err)
			}
		})
	}

	group.Wait()
	return all, ctx.Err()
}

// inPlace is the folder of a source that lies where shelf installs, or else "".
func (s *session) inPlace(from origin.Source) string {
	if dir := s.from.Linked(from); dir != "" && slices.Contains(adopt.Managed(s.layout), filepath.Dir(dir)) {
		return dir
	}
	return ""
}

func (s *session) consider(ctx context.Context, a *adoption, paths []string) (err error) {
	if err := manifest.CheckName(a.Name); err != nil {
		return err
	}

	if len(paths) == 0 {
		if _, err := s.recordedSource(ctx, a); err != nil {
			return err
		} else if a.entry.Location == "" {
			return fmt.Errorf("it is not installed, and shelf cannot fetch from a source of type %q", a.record.SourceType)
		}

		a.State = ImportInstalled
		return nil
	}

	if a.dir, err = fsx.Resolve(paths[0]); err != nil {
		return err
	}

	own := s.folderSource(a.dir)
	linked := !slices.Contains(paths, a.dir)
	if (linked && s.from.Linked(own) == "") || fsx.Within(a.dir, s.root) {
		a.warning = "left as it is, since " + s.layout.Rel(paths[0]) + " is your own link to " + a.dir
		return nil
	}

	links, copies, err := adopt.Spares(s.layout, a.Name, a.dir)
	if err != nil {
		return err
	}
	if len(copies) > 0 {
		a.warning = "an exact copy gives way to a link: " + s.layout.Rel(copies[0])
	}

	var bundle *skill.Bundle
	if !linked {
		bundle, err = s.recordedSource(ctx, a)
	}

	switch working := s.from.Linked(a.entry.Source); {
	case err != nil:
		a.failure = "kept in place, without its source: " + withHint(err)
	case bundle == nil && a.record.SourceType != "" && !linked:
		a.warning = fmt.Sprintf("kept in place, since shelf cannot fetch from a source of type %q", a.record.SourceType)
	case working != "" && working != a.dir && adopt.Same(working, a.dir):
		a.State, a.spares = ImportSame, append(copies, links...)
		if s.inPlace(own) != "" {
			a.spares = append(a.spares, a.dir)
		}
		return nil
	case working != "" && working != a.dir:
		a.warning = "kept in place, since it differs from " + a.entry.Source.String() + ", which it was copied from"
	case bundle != nil && working == "":
		a.spares, a.installed = copies, true
		moves := a.dir != s.layout.Home(a.Name, false)
		if moves {
			a.spares = append(a.spares, links...)
		}
		if moves && s.inPlace(own) != "" { // anywhere else, shelf would leave no link for that agent
			a.spares = append(a.spares, a.dir)
		}
		return a.compare(bundle)
	}

	a.State, a.entry, a.spares = ImportInPlace, manifest.Entry{Source: own}, copies
	_, err = s.from.Release(ctx, own, origin.Track{}, "")
	return err
}

func (s *session) folderSource(dir string) origin.Source {
	location := s.layout.Rel(dir)
	if s.opts.Global && fsx.Within(s.root, dir) {
		location = "~/" + location
	}
	return origin.Source{Kind: origin.Path, Location: origin.CleanPath(location)}
}

// recordedSource sets the entry from the record, and returns what the source
// has now: nothing, if shelf has no such kind of source.
func (s *session) recordedSource(ctx context.Context, a *adoption) (bundle *skill.Bundle, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", address.Clean(cmp.Or(a.record.Source, a.record.SourceURL)), err)
		}
	}()
	typed, err := a.record.Origin()
	if err != nil || typed.Location == "" {
		return nil, err
	}

	typed, snapshot, err := s.openTree(ctx, typed, Selection{Skills: []string{a.Name}})
	if err != nil {
		return nil, err
	}

	dir, ok := a.record.Find(a.Name, snapshot.Skills())
	if !ok {
		return nil, fmt.Errorf("it has no skill %s", a.Name)
	}

	from := s.from.Spell(typed.At(dir))
	release, err := s.from.Release(ctx, from, typed.Track, "")
	if err != nil {
		return nil, err
	}

	a.entry = manifest.Entry{Source: from, Track: typed.Track}
	return s.from.Fetch(ctx, from, typed.Ref, release.Pin, a.Name)
}

func (a *adoption) compare(now *skill.Bundle) error {
	files, _, err := adopt.Read(a.dir)
	a.Differs = edits.Changed(now.Files, files)
	switch {
	case len(a.Differs) == 0:
		a.State = ImportSame
	case a.record.Matches(files):
		a.State = ImportOlder
	case a.record.Matches(now.Files):
		a.State = ImportEdited
	default:
		a.State = ImportDiffers
	}

	return err
}

// adopt makes the whole import one transaction, and returns its warnings.
func (s *session) adopt(ctx context.Context, adopted []*adoption, c *change) ([]string, error) {
	files, err := s.changedFiles(c)
	if err != nil {
		return nil, err
	}

	before := lock.Lock{}
	maps.Copy(before, s.locked)
	c.adopted = map[string]install.Adoption{}
	for _, a := range adopted {
		adoption := install.Adoption{Older: a.State == ImportOlder, Spares: a.spares}
		if a.installed {
			adoption.Dir = a.dir
		}

		c.adopted[a.Name] = adoption
		before[a.Name] = c.Lock[a.Name] // as if shelf had installed it
	}

	s.locked = before

	plan, err := s.prepare(ctx, c, install.Apply)
	if err != nil {
		return nil, err
	}
	defer plan.Close()

	if err := plan.Commit(ctx, files); err != nil {
		return nil, err
	}
	return s.editNotes(plan), nil
}

// asImported returns a test of whether a skill's files are those that the skills CLI installed.
func (s *session) asImported() func(name string, files []skill.File) bool {
	byFolder := sync.OnceValue(func() map[string]adopt.Record {
		records, _ := adopt.ReadRecords(s.root, s.opts.Global) // without them, a difference counts as an edit
		folders := map[string]adopt.Record{}
		for name, record := range records {
			folders[adopt.FolderName(name)] = record
		}
		return folders
	})

	return func(name string, files []skill.File) bool {
		return byFolder()[adopt.FolderName(name)].Matches(files)
	}
}
