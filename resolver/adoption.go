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
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/adopt"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// An adoption is the plan for importing one skill. Its State is empty if it is left out.
type adoption struct {
	Imported
	entry            manifest.Entry
	record           adopt.Record
	dir              string   // the real folder, if there is one
	spares           []string // links and exact copies that make way for shelf's links
	installed        bool     // dir becomes the installed copy
	failure, warning string
}

// findAdoptions looks at every skill that shelf does not follow a source for yet.
func findAdoptions(ctx context.Context, s *session) ([]*adoption, error) {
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
		retry := recorded && s.inPlace(entry.Source) != "" // an earlier import could not reach its source
		managed := (isLocked || isRoot) && !retry
		if managed || name == manifest.Reserved {
			continue
		}

		a := &adoption{Imported: Imported{Name: name}, record: record}
		all = append(all, a)
		permits <- struct{}{}
		group.Go(func() {
			defer func() { <-permits }()
			if err := a.decide(ctx, s, paths[name]); err != nil {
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

// decide sets the source and the state of a skill that was found at paths.
func (a *adoption) decide(ctx context.Context, s *session, paths []string) (err error) {
	if err := manifest.CheckName(a.Name); err != nil {
		return err
	}

	if len(paths) == 0 {
		if _, err := a.fetchRecorded(ctx, s); err != nil {
			return err
		}
		if a.entry.Location == "" {
			return fmt.Errorf("it is not installed, and shelf cannot fetch from a source of type %q", a.record.SourceType)
		}

		a.State = ImportInstalled
		return nil
	}

	if a.dir, err = fsx.Resolve(paths[0]); err != nil {
		return err
	}

	own := folderSource(s, a.dir)
	linked := !slices.Contains(paths, a.dir)
	leadsOutside := linked && s.from.Linked(own) == ""
	holdsProject := fsx.Within(a.dir, s.root)
	if leadsOutside || holdsProject {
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
		bundle, err = a.fetchRecorded(ctx, s)
	}

	working := s.from.Linked(a.entry.Source) // the recorded source, if that is in the project
	switch {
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

func folderSource(s *session, dir string) origin.Source {
	location := s.layout.Rel(dir)
	if s.opts.Global && fsx.Within(s.root, dir) {
		location = "~/" + location
	}
	return origin.Source{Kind: origin.Path, Location: origin.CleanPath(location)}
}

// fetchRecorded sets the entry from the record, and returns what the source
// has now: nothing, if shelf has no such kind of source.
func (a *adoption) fetchRecorded(ctx context.Context, s *session) (bundle *skill.Bundle, err error) {
	defer func() {
		if err != nil && !fault.Is(err, fault.NotAllowed) { // which names the source itself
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
