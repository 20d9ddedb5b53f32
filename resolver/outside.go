package resolver

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/outside"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/install/download"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// A lack is what a skill refers to outside its folder, and will not find once installed.
type lack struct {
	siblings []pick              // the skills of its source that it refers to
	files    []outside.Reference // the rest
}

// lackOf sorts a skill's references. isComing tells which skills the change installs.
func (s *session) lackOf(ctx context.Context, from pick, references []outside.Reference, isComing func(string) bool) lack {
	isBeside := func(name string) bool { return isComing(name) || fsx.Exists(s.layout.Home(name, false)) }
	isLinked := len(references) > 0 && s.from.Linked(from.Source) != ""

	var lacks lack
	for _, r := range outside.Missing(references, s.existsIn(ctx, from), isBeside) {
		if isLinked && !r.InPlugin { // it stays among its neighbours
			continue
		}

		sibling, found := s.siblingOf(ctx, from, r.Sibling())
		if !found {
			lacks.files = append(lacks.files, r)
		} else if !slices.Contains(lacks.siblings, sibling) {
			lacks.siblings = append(lacks.siblings, sibling)
		}
	}
	return lacks
}

// existsIn looks for files around a skill in its source. A registry has none.
func (s *session) existsIn(ctx context.Context, from pick) outside.Exists {
	if from.Traits().Registry {
		return nil
	}

	return func(target string) bool {
		if dir := s.from.Folder(from.Source); dir != "" {
			return outside.OnDisk(dir)(target)
		}

		snapshot, err := s.from.Snapshot(ctx, from.Source, from.Track)
		if err != nil {
			return false
		}

		_, exists, _ := snapshot.ReadFile(path.Join(from.Dir, target)) // one too large to read is still there
		return exists
	}
}

// siblingOf finds a skill in the same source. One that cannot be reached counts as absent.
func (s *session) siblingOf(ctx context.Context, from pick, name string) (pick, bool) {
	if !skill.SafeName(name) {
		return pick{}, false
	}

	source, found, err := s.from.Sibling(ctx, from.Source, from.Track, name)
	if err != nil || !found {
		return pick{}, false
	}

	sibling := pick{Source: source, Track: from.Track, name: name}
	if source.Traits().Registry { // there, each skill has versions of its own
		sibling.Track = origin.Track{}
	}

	_, err = s.releaseOf(ctx, sibling)
	return sibling, err == nil
}

// outsideNotes warns of what each new version will not find.
func outsideNotes(ctx context.Context, s *session, c *change, findings map[string]download.Findings) []string {
	isLocked := func(name string) bool {
		_, locked := c.Lock[name]
		return locked
	}

	var notes []string
	for _, name := range slices.Sorted(maps.Keys(c.Fresh)) {
		entry := c.Lock[name]
		if sameContent(s.locked[name], entry) {
			continue
		}

		var references []outside.Reference
		if arrival := findings[name].Arrival; arrival != nil {
			references = arrival.Outside
		} else if bundle, err := s.fetch(ctx, name, entry); err == nil {
			references = download.Outside(bundle)
		}

		from := pick{Source: entry.Source, Track: origin.Track{Ref: entry.Commit}, name: name}
		if root, isRoot := s.manifest.Skills[name]; isRoot {
			from.Track = root.Track
		}

		lacks := s.lackOf(ctx, from, references, isLocked)
		if len(lacks.siblings) > 0 {
			notes = append(notes, fmt.Sprintf("%s refers to skills that are not installed: %s\nadd them with: %s",
				name, text.Some(namesOfPicks(lacks.siblings), 10), s.commandToAdd(lacks.siblings)))
		}
		if len(lacks.files) > 0 {
			notes = append(notes, fmt.Sprintf("%s refers to files outside its folder, which will be missing: %s\n%s",
				name, outside.List(lacks.files), wayToFiles(lacks.files)))
		}
	}
	return notes
}

func wayToFiles(files []outside.Reference) string {
	if slices.ContainsFunc(files, func(r outside.Reference) bool { return r.InPlugin }) {
		return "if it needs them, install its whole plugin in Claude Code instead"
	}
	return "if it needs them, ask its author to put them in the skill"
}

// commandToAdd spells the command that adds skills of one source.
func (s *session) commandToAdd(siblings []pick) string {
	command := "shelf add"
	if s.opts.Global {
		command += " -g"
	}

	var flags string
	for _, sibling := range siblings {
		if dir := s.from.Folder(sibling.Source); dir != "" {
			command += " " + text.ShellWord(dir)
		} else if sibling.Traits().Registry {
			command += " " + text.ShellWord(sibling.Location)
		} else {
			flags += " --skill " + text.ShellWord(sibling.name)
		}
	}

	if flags != "" {
		command += " " + text.ShellWord(s.spellTree(siblings[0])) + flags
	}
	return command
}

// spellTree is the archive, site or repository that holds a skill, as add takes it.
func (s *session) spellTree(from pick) string {
	if from.Traits().OnDisk {
		return s.from.Abs(from.Location)
	}

	tree := address.Clean(from.Location)
	if typed, err := origin.Parse(tree); from.Kind == origin.Git && (err != nil || typed.Kind != origin.Git) {
		tree = "git+" + tree
	}
	if track := from.Ref + from.Range; track != "" && from.Traits().VersionTags {
		tree += "#" + track
	}
	return tree
}
