package install

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/gitx"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/skill"
)

type kind int

const (
	absent  kind = iota
	foreign      // someone else's, and never touched
	link         // a link that shelf made
	copied       // a copy that shelf made
)

// A spot is one path where a skill is or could be.
type spot struct {
	*edits.Listing
	path     string
	kind     kind
	unproven bool // it seems to be as shelf made it, but the lock does not say so: back it up before it goes

	// Of a copy:
	base     string // the hash that it started as
	edited   bool
	changed  []string      // the edited files, if the base could be had
	damaged  []string      // files that a power cut damaged, which are whole again in files
	files    []skill.File  // if they had to be read
	original *skill.Bundle // the base, if it had to be read
}

// compare finds the edits of a copy whose base has been read.
func (s *spot) compare() {
	s.changed = append(edits.Changed(s.original.Files, s.files), s.Extras...)
	s.edited = len(s.changed) > 0
}

// inspect tells what is at path, and keeps note of any edits.
func (j *job) inspect(ctx context.Context, path string) (*spot, error) {
	s, err := j.identify(ctx, path)
	if err != nil {
		return nil, err
	}

	switch {
	case s.edited:
		j.foundEdits = append(j.foundEdits, editedCopy{path: path, files: s.files, extras: s.Extras, changed: s.changed})
		if j.isHome(path) {
			j.homeFound = newVariant(s.files)
		}
	case s.kind != foreign && s.Exists():
		j.foundUnedited = append(j.foundUnedited, path)
	}
	return s, nil
}

func (j *job) identify(ctx context.Context, path string) (*spot, error) {
	listing, err := edits.List(path)
	if err != nil {
		return nil, err
	}
	if spare := j.spare(path, listing); spare != nil {
		return spare, nil
	}

	s := &spot{Listing: listing, path: path, kind: foreign}
	switch {
	case !s.Exists():
		s.kind = absent
	case path == j.want.Linked || path == j.old.Linked: // the source itself
	case s.Empty():
		s.kind = absent
	case s.Link != "":
		j.inspectLink(s, s.Link)
	case s.Mode.IsDir():
		return s, j.inspectFolder(ctx, s)
	default:
		// Where links are off, git checks one out as a file that holds its target.
		if target, err := fsx.ReadFile(path, 4096); err == nil && len(target) > 0 {
			j.inspectLink(s, string(target))
		}
	}

	return s, nil
}

func (j *job) inspectLink(s *spot, target string) {
	switch {
	case j.leadsToSkill(s.path, target):
		s.kind = link
	// The state may be forged, so it is believed only for a relative link such as
	// shelf makes. That link is backed up before it goes, unless it is broken.
	case j.state.Paths[j.Layout.Rel(s.path)].Link == target && strings.HasPrefix(target, ".."):
		_, err := os.Stat(s.path)
		s.kind, s.unproven = link, err == nil
	}
}

func (j *job) leadsToSkill(path, target string) bool {
	ours := []string{j.Layout.Home(j.name, false), j.Layout.Home(j.name, true), j.want.Linked, j.old.Linked}
	leadsTo := filepath.FromSlash(target)
	if !filepath.IsAbs(leadsTo) {
		leadsTo = filepath.Join(filepath.Dir(path), leadsTo)
	}
	if slices.Contains(ours, leadsTo) {
		return true
	}

	parent, err := fsx.Resolve(filepath.Dir(leadsTo))
	return err == nil && slices.Contains(ours, filepath.Join(parent, filepath.Base(leadsTo)))
}

func (j *job) inspectFolder(ctx context.Context, s *spot) error {
	recorded := j.state.Paths[j.Layout.Rel(s.path)]

	// A change in the same clock tick as the record would not show in the fingerprint.
	if recorded.Fingerprint == s.Fingerprint && s.Newest < j.state.written && j.canRestore(recorded.Hash) {
		s.kind, s.base = copied, recorded.Hash
		return nil
	}

	if j.want.Hash == "" && j.old.Hash == "" && recorded.Hash == "" {
		return nil
	}

	var err error
	if s.files, err = s.Read(); err != nil {
		return err
	}

	for _, hash := range slices.Compact([]string{j.want.Hash, j.old.Hash, recorded.Hash}) {
		if len(s.Extras) == 0 && j.canRestore(hash) && edits.HasHash(s.files, hash) {
			s.kind, s.base, j.reread = copied, hash, true
			return nil
		}
	}

	if j.inspectVariant(ctx, s, recorded) {
		return nil
	}

	if len(s.Extras) == 0 && recorded.Hash != "" && edits.HasHash(s.files, recorded.Hash) { // and the cache has lost it
		s.kind, s.base, s.unproven = copied, recorded.Hash, true
		return nil
	}

	s.base = recorded.Hash
	if s.base == "" && j.isEarlierVersion(ctx, s) {
		s.kind, s.base, s.unproven = copied, skill.Hash(s.files), true
		return nil
	}

	// A committed copy arrives together with the lock that names its base.
	expected := j.old.Hash != "" && slices.Contains(j.copies(j.old), s.path)
	pulled := expected && s.base != "" && s.base != j.old.Hash && j.committed(ctx, s.path)
	unrecorded := expected && s.base == ""
	if pulled || unrecorded {
		s.base = j.old.Hash
	}
	if s.base == "" {
		return nil
	}

	s.kind, s.edited = copied, true
	s.original = j.fetchBase(ctx, s.base)
	if s.original == nil {
		return j.refuseUnrepaired(ctx, s)
	}

	if j.isOlderImport(s, recorded) {
		s.base, s.edited, s.unproven = skill.Hash(s.files), false, true
		return nil
	}

	j.repair(ctx, s, recorded)
	s.compare()
	return nil
}

// isEarlierVersion reports whether a copy that the state does not know is an
// unedited earlier version.
func (j *job) isEarlierVersion(ctx context.Context, s *spot) bool {
	if len(s.Extras) > 0 || !slices.Contains(j.copies(j.old), s.path) {
		return false
	}
	if j.old.Linked != "" { // an agent's copy of a skill that is being worked on
		if s.path == j.Layout.Home(j.name, j.old.Shelved) {
			return false
		}
		return j.Cache.Has(skill.Hash(s.files)) || j.committed(ctx, s.path)
	}
	return j.old.Hash != "" && j.Cache.Has(skill.Hash(s.files)) && !j.committed(ctx, s.path)
}

// canRestore reports whether a lock or the cache has this content. The state
// alone is not enough, since a clone can forge it.
func (j *job) canRestore(hash string) bool {
	if hash == "" {
		return false
	}
	return hash == j.want.Hash || hash == j.old.Hash || j.Cache.Has(hash)
}

func (j *job) committed(ctx context.Context, path string) bool {
	git := gitx.Command(ctx, j.Layout.Root, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path)
	git.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0")
	return git.Run() == nil
}

// copies lists the paths that hold a real copy of a version.
func (j *job) copies(version Skill) []string {
	paths := []string{j.Layout.Home(j.name, version.Shelved)}
	for _, mirror := range j.Layout.Mirrors {
		getsCopy := mirror.Copy || !linksUsuallyWork
		if getsCopy && !version.Shelved {
			paths = append(paths, filepath.Join(mirror.Dir, j.name))
		}
	}
	return paths
}
