package resolver

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// A pick is one skill that a typed source stands for.
type pick struct {
	origin.Source
	origin.Track
	name string
}

// A finding holds the skills that the typed sources resolve to, and notes for the user.
type finding struct {
	picks    []pick
	notes    []string
	failed   []pluginFailure
	registry string // where bare names were looked up, if any were typed
}

// parse reads a typed source, and makes its path relative to the project's root.
func (s *session) parse(spelled string) (origin.Typed, error) {
	typed, err := origin.Parse(spelled)
	info, statErr := os.Stat(filepath.Join(s.opts.Dir, spelled))
	onDisk := statErr == nil && !origin.IsPath(spelled)
	switch {
	case err != nil && onDisk:
		return typed, fault.Usage("%w", err).WithHint("for the one on disk, type %s", text.ShellWord("./"+spelled))
	case err != nil:
		return typed, fault.Usage("%w", err)
	case typed.Shorthand && onDisk && info.IsDir():
		return typed, fault.Usage("%s could be a folder or a GitHub repository", spelled).
			WithHint("type %s for the folder, or %s for the repository", text.ShellWord("./"+spelled), typed.Location)
	case typed.Name != "":
		location, err := s.chosenRegistry(s.manifest)
		typed.Source = origin.InRegistry(location, typed.Name)
		return typed, err
	case typed.Traits().OnDisk:
		if strings.EqualFold(path.Base(typed.Location), skill.FileName) {
			typed.Location = origin.CleanPath(path.Dir(typed.Location))
		}
		typed.Location = s.fromRoot(typed.Location)
	}

	return typed, nil
}

func (s *session) findAll(ctx context.Context, spellings []string, selection Selection) (*finding, error) {
	s.opts.Progress("Resolving", 0, 0)
	each := make([]finding, len(spellings))
	var group errgroup.Group
	group.SetLimit(source.Parallel)
	if selection.Pick != nil { // one question at a time
		group.SetLimit(1)
	}

	for i, spelled := range spellings {
		group.Go(func() error { return s.find(ctx, spelled, selection, &each[i]) })
	}

	if err := group.Wait(); err != nil {
		return nil, err
	}

	all := &finding{notes: []string{}}
	for _, found := range each {
		all.picks = append(all.picks, found.picks...)
		all.notes = append(all.notes, found.notes...)
		all.failed = append(all.failed, found.failed...)
		all.registry = max(all.registry, found.registry)
	}
	return all, nil
}

func (s *session) find(ctx context.Context, spelled string, selection Selection, found *finding) error {
	typed, err := s.parse(spelled)
	if err != nil {
		return err
	}
	if !typed.Traits().Registry {
		return s.findInTree(ctx, typed, selection, found)
	}

	if typed.Name != "" {
		found.registry = typed.Namespace()
	} else if selection.many() {
		return s.findInNamespace(ctx, typed, selection, found)
	}

	release, err := s.newestRelease(ctx, typed)
	if err != nil {
		return err
	}
	if typed.Latest && origin.Matcher("^"+release.Version)(release.Version) {
		typed.Range = "^" + release.Version
	}

	name := release.Folder
	if typed.Name != "" { // the manifest's key is what finds it again
		name = typed.Name
	}

	found.picks = append(found.picks, pick{typed.Source, typed.Track, name})
	return nil
}

// newestRelease is the newest version of an OCI source that fits its track.
func (s *session) newestRelease(ctx context.Context, typed origin.Typed) (*source.Release, error) {
	offers, err := s.from.Offers(ctx, typed.Source, typed.Track)
	if err != nil {
		return nil, err
	}

	matches := origin.Matcher(typed.Range)
	i := slices.IndexFunc(offers, func(version string) bool {
		if typed.Ref != "" {
			return true
		}

		unaskedPrerelease := typed.Range == "" && origin.Prerelease(version)
		return matches(version) && !unaskedPrerelease
	})
	if i < 0 {
		if err := s.refuseYanked(typed, offers); err != nil {
			return nil, err
		}
	}

	if mirror := s.from.MirrorOf(typed.Namespace()); len(offers) == 0 && mirror != "" {
		return nil, fault.New(fault.NotFound, "there is no skill %s in %s, the mirror of %s", cmp.Or(typed.Name, typed.Base()), mirror, typed.Namespace()).
			WithHint("check the name, or unset SHELF_MIRROR")
	}
	if len(offers) == 0 {
		hint := "check the name; for all the skills in a namespace, add --all"
		if typed.Name != "" {
			hint = s.hintForName(ctx, typed)
		}
		return nil, fault.New(fault.NotFound, "there is no skill %s in the registry %s", cmp.Or(typed.Name, typed.Base()), typed.Namespace()).WithHint("%s", hint)
	}

	if i < 0 {
		return nil, fault.New(fault.NoSolution, "no version of %s matches %s", typed.Base(), cmp.Or(typed.Range, "*, which leaves out pre-releases")).
			WithHint("it has %s; ask for one with %s@VERSION", text.Some(offers, 10), cmp.Or(typed.Name, typed.Location))
	}
	return s.from.Release(ctx, typed.Source, typed.Track, offers[i])
}

// hintWait is how long a registry may take to list its names, for the sake of a hint.
const hintWait = 5 * time.Second

// hintForName guesses what was meant by a bare name that the registry lacks.
func (s *session) hintForName(ctx context.Context, typed origin.Typed) string {
	if fsx.Exists(filepath.Join(s.opts.Dir, typed.Name)) {
		return "for the one on disk, type " + text.ShellWord("./"+typed.Name)
	}
	if locked := s.locked[typed.Name]; locked.Location != "" && locked.Source != typed.Source {
		return "this project has it from " + locked.Source.String() + "; name that, or change its line in " + manifest.FileName
	}

	names := s.locked.Names()
	if s.from.NeedNetwork(typed.Source) == nil {
		ctx, cancel := context.WithTimeout(ctx, hintWait)
		defer cancel()

		published, _ := s.from.Client.Names(ctx, s.from.Address(typed.Namespace())) // not every registry can tell
		names = slices.Compact(slices.Sorted(slices.Values(append(names, published...))))
	}

	names = slices.DeleteFunc(names, func(name string) bool { return name == typed.Name })
	return text.Suggest(typed.Name, names, "name another registry with --registry; a folder starts with ./")
}

func (s *session) findInNamespace(ctx context.Context, typed origin.Typed, selection Selection, found *finding) error {
	allowed, err := s.restrict()
	if err != nil {
		return err
	}
	if err := allowed.checkNamespace(typed.Source); err != nil {
		return err
	}
	if err := s.from.NeedNetwork(typed.Source); err != nil {
		return err
	}

	namespace := cmp.Or(s.from.MirrorOf(typed.Location), s.from.Address(typed.Location))
	names, err := s.from.Client.Names(ctx, namespace)
	if err != nil {
		return err
	}

	choices, denied := make([]choice, len(names)), make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(source.Parallel)
	for i, name := range names {
		group.Go(func() error {
			one := origin.Typed{Source: origin.InRegistry(typed.Location, name), Track: typed.Track}
			release, err := s.newestRelease(ctx, one)
			if isDenied(err) {
				choices[i], denied[i] = choice{Choice: Choice{Name: name}, skip: name + ", which is private or deleted: " + err.Error()}, err
				return nil
			}
			if fault.Is(err, fault.NotAllowed) {
				choices[i], denied[i] = choice{Choice: Choice{Name: name}, skip: err.Error()}, err
				return nil
			}
			if isUnavailable(err) {
				choices[i] = choice{Choice: Choice{Name: name}, skip: err.Error()}
				return nil
			}
			if err != nil {
				return err
			}

			choices[i] = choice{Choice: Choice{Name: release.Folder, Description: release.Claim.Description, Set: release.Claim.Set}, source: one.Source, track: typed.Track}
			choices[i].costFrom.claimed = release.Claim.Tokens
			return nil
		})
	}

	if err := group.Wait(); err != nil {
		return err
	}

	s.skipClashes(choices)
	if err := checkDenied(choices, denied, selection, found); err != nil {
		return err
	}
	return s.choose(ctx, typed, choices, selection, found)
}

func (s *session) findInTree(ctx context.Context, asked origin.Typed, selection Selection, found *finding) error {
	typed, snapshot, err := s.openTree(ctx, asked, selection)
	if err != nil {
		return err
	}

	choices, notes := s.listChoices(typed, snapshot)
	found.notes = append(found.notes, notes...)
	if len(choices) == 0 && typed.IsSite() {
		_, address, _ := strings.Cut(typed.Location, "://")
		return fault.New(fault.NoSkill, "%s holds no skill", typed.Source).WithHint("if it is in a registry, leave out the scheme: %s", text.ShellWord(address))
	}

	dir := s.from.Folder(typed.Source)
	if len(choices) == 0 && isBareRepository(dir) {
		return fault.New(fault.NoSkill, "%s is a bare git repository", typed.Source).
			WithHint("add it as %s", text.ShellWord("file:///"+strings.TrimPrefix(filepath.ToSlash(dir), "/")))
	}
	if err := s.choose(ctx, typed, choices, selection, found); err != nil {
		return err
	}
	if asked.Range == "" && typed.Range != "" {
		s.keepTracks(found.picks)
	}
	return nil
}

// isUnavailable reports whether err means that a repository has no skill to install.
func isUnavailable(err error) bool {
	if err == nil {
		return false
	}

	code := fault.CodeOf(err)
	return code == fault.NotFound || code == fault.NoSolution || code == fault.NotASkill || code == fault.Yanked
}

func isBareRepository(dir string) bool {
	return dir != "" && fsx.Exists(filepath.Join(dir, "HEAD")) && fsx.Exists(filepath.Join(dir, "objects"))
}

// keepTracks clears the track of each pick that is already in the manifest, so
// that a range which shelf chose does not replace the one written there.
func (s *session) keepTracks(picks []pick) {
	inManifest := map[string]bool{}
	for _, entry := range s.manifest.Skills {
		if entry.Traits().VersionTags {
			inManifest[s.from.ID(entry.Source)] = true
		}
	}

	for i, picked := range picks {
		if inManifest[s.from.ID(picked.Source)] {
			picks[i].Track = origin.Track{}
		}
	}
}

// openTree returns the tree that a typed source means, and the track to follow in it.
func (s *session) openTree(ctx context.Context, typed origin.Typed, selection Selection) (origin.Typed, *source.Snapshot, error) {
	if typed.IsSite() {
		meant, err := s.from.SiteOrRepository(ctx, typed.Source)
		if err != nil {
			return typed, nil, err
		}
		typed.Source = meant
	}

	if typed.RefAndDir != "" {
		ref, dir, err := s.from.SplitRef(ctx, typed.Source, typed.RefAndDir)
		if err != nil {
			return typed, nil, err
		}
		typed.Ref, typed.Source, typed.RefAndDir = ref, typed.At(dir), ""
	}

	if typed.Traits().VersionTags && typed.Track == (origin.Track{}) {
		tagged, snapshot, err := s.openNewestTag(ctx, typed, selection)
		if snapshot != nil || err != nil {
			return tagged, snapshot, err
		}
	}

	snapshot, err := s.from.Snapshot(ctx, typed.Source, typed.Track)
	return typed, snapshot, err
}

// openNewestTag returns no snapshot if there is no stable tag, or it lacks what is selected.
func (s *session) openNewestTag(ctx context.Context, typed origin.Typed, selection Selection) (origin.Typed, *source.Snapshot, error) {
	versions, err := s.from.TagVersions(ctx, typed.Source)
	stable := slices.DeleteFunc(versions, origin.Prerelease)
	if err != nil || len(stable) == 0 {
		return typed, nil, err
	}

	typed.Range = "^" + stable[0]
	snapshot, err := s.from.Snapshot(ctx, typed.Source, typed.Track)
	if err != nil {
		return typed, nil, err
	}

	choices, _ := s.listChoices(typed, snapshot)
	if !selection.metBy(choices) {
		snapshot = nil
	}
	return typed, snapshot, nil
}

// localChoices lists the skills that can be read from the snapshot itself.
func (s *session) localChoices(typed origin.Typed, snapshot *source.Snapshot) []choice {
	choices, _ := s.listChoices(typed, snapshot)
	return slices.DeleteFunc(choices, func(c choice) bool { return c.external != nil })
}

// skillChoices lists the skills at or beneath a typed source.
func (s *session) skillChoices(typed origin.Typed, snapshot *source.Snapshot) []choice {
	var choices []choice
	for _, f := range snapshot.Skills() {
		from := typed.At(f.Dir)
		if typed.Dir != "" && f.Dir != typed.Dir && !strings.HasPrefix(f.Dir, typed.Dir+"/") {
			continue
		}

		c := choice{
			Choice: Choice{Name: f.Folder, Description: f.Description, Dir: f.Dir, Set: f.IsSet()},
			source: s.from.Spell(from), track: typed.Track, declaredName: f.Name, root: from == typed.Source, err: f.Err,
		}

		c.costFrom.snapshot = snapshot
		c.nested = f.Nested && !c.root
		c.withheld, c.internal = f.Withheld, f.Internal
		originalListed := typed.Dir == "" || strings.HasPrefix(f.DuplicateOf+"/", typed.Dir+"/")
		if f.DuplicateOf != "" && originalListed && !c.root {
			c.skip = f.DuplicateOf + " has the same name"
		}
		if fault.Is(f.Err, fault.Incomplete) && !c.root {
			c.skip = f.Err.Error()
		}

		choices = append(choices, c)
	}

	// A folder that holds nothing else, such as .claude/skills, was named on purpose.
	if !slices.ContainsFunc(choices, func(c choice) bool { return c.withheld == "" && !c.nested }) {
		for i := range choices {
			choices[i].offer()
		}
	}
	return choices
}
