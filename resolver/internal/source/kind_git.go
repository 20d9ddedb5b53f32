package source

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source/git"
	"github.com/shelf-skills/shelf/skill"
)

// gitKind is a git repository. Its spellings are in git_address.go, and the git package runs git itself.
var gitKind = kind{
	Traits: origin.Traits{
		Kind:             origin.Git,
		Explicit:         namesGit,
		Implicit:         looksLikeGit,
		Parse:            parseGit,
		Check:            checkGit,
		Refs:             true,
		VersionTags:      true,
		URLs:             true,
		DirKey:           "path",
		MissingPin:       missingCommit,
		CredentialAdvice: gitCredentialAdvice,
		IncompleteHint:   gitIncompleteHint,
	},
	open:        (*Sources).gitSnapshot,
	tagVersions: (*Sources).gitTagVersions,
	canonical:   (*Sources).canonicalGit,
}

func missingCommit(pin origin.Pin) string {
	if pin.Commit == "" {
		return "commit"
	}
	return ""
}

func gitCredentialAdvice(source origin.Source) string {
	command := "git ls-remote " + text.ShellWord(source.Location)
	if strings.HasPrefix(source.Location, "http") {
		return "give it as the password to git's credential helper, so that this works: " + command
	}
	return "set up an ssh key, so that this works: " + command
}

func gitIncompleteHint(origin.Source) string {
	return "clone it with git clone --recurse-submodules and with git-lfs installed, then add the skill from that folder"
}

func (*Sources) canonicalGit(source origin.Source) origin.Source {
	source.Location = strings.TrimSuffix(source.Location, ".git")
	return source
}

// repositories remembers what git was asked, so that each thing is fetched once.
type repositories struct {
	client  *git.Client
	refs    memo[string, []git.Ref]
	commits memo[commitKey, *Snapshot]
}

type commitKey struct {
	repository string
	git.Ref
}

const branchPrefix, tagPrefix = "refs/heads/", "refs/tags/"

// checkGitAccess is the last check before a location is handed to git.
func (s *Sources) checkGitAccess(source origin.Source) error {
	if err := source.Check(); err != nil {
		return err
	}
	if err := s.Admit(source.Tree()); err != nil {
		return err
	}
	if strings.HasPrefix(source.Location, "file://") {
		return nil
	}
	return s.NeedNetwork(source.Tree())
}

func (s *Sources) gitRefs(ctx context.Context, source origin.Source) ([]git.Ref, error) {
	if err := s.checkGitAccess(source); err != nil {
		return nil, err
	}
	return s.git.refs.get(s.ID(source.Tree()), func() ([]git.Ref, error) { return s.git.client.Refs(ctx, s.gitLocation(source)) })
}

type versionTag struct {
	git.Ref
	version *semver.Version
}

// versionTags lists the tags like 1.2.3 and v1.2.3, newest first.
func versionTags(refs []git.Ref) []versionTag {
	var tags []versionTag
	for _, ref := range refs {
		name, isTag := strings.CutPrefix(ref.Name, tagPrefix)
		version, err := semver.StrictNewVersion(strings.TrimPrefix(name, "v"))
		if isTag && err == nil && version.Metadata() == "" {
			tags = append(tags, versionTag{ref, version})
		}
	}

	slices.SortStableFunc(tags, func(a, b versionTag) int { return b.version.Compare(a.version) })
	return slices.CompactFunc(tags, func(a, b versionTag) bool { return a.version.Equal(b.version) })
}

func versionsOf(tags []versionTag) []string {
	versions := make([]string, len(tags))
	for i, tag := range tags {
		versions[i] = tag.version.String()
	}
	return versions
}

func (s *Sources) gitTagVersions(ctx context.Context, source origin.Source) ([]string, error) {
	refs, err := s.gitRefs(ctx, source)
	return versionsOf(versionTags(refs)), err
}

// findRef prefers a tag to a branch, as git does.
func findRef(refs []git.Ref, name string) (git.Ref, bool) {
	for _, full := range []string{name, tagPrefix + name, branchPrefix + name} {
		if i := slices.IndexFunc(refs, func(ref git.Ref) bool { return ref.Name == full }); i >= 0 {
			return refs[i], true
		}
	}
	return git.Ref{}, false
}

func noRef(source origin.Source, name string, refs []git.Ref) error {
	var names []string
	for _, ref := range refs {
		names = append(names, shortName(ref.Name))
	}

	err := fault.New(fault.NotFound, "%s has no branch or tag %s", source.Location, name)
	if len(names) == 0 {
		return err.WithHint("the repository is empty")
	}
	return err.WithHint("it has %s", text.Some(names, 10))
}

// SplitRef splits the rest of a tree URL into the longest ref that exists, and a folder.
func (s *Sources) SplitRef(ctx context.Context, source origin.Source, refAndDir string) (ref, dir string, err error) {
	refs, err := s.gitRefs(ctx, source)
	if err != nil {
		return "", "", err
	}

	for end := len(refAndDir); end > 0; end = strings.LastIndexByte(refAndDir[:end], '/') {
		if found, ok := findRef(refs, refAndDir[:end]); ok {
			return shortestName(refs, found), strings.TrimPrefix(refAndDir[end:], "/"), nil
		}
	}

	ref, dir, _ = strings.Cut(shortName(refAndDir), "/")
	isCommit := ref == "HEAD" || git.IsAbbreviation(ref)
	if !isCommit || shortName(refAndDir) != refAndDir {
		return "", "", noRef(source, ref, refs)
	}
	return ref, dir, nil
}

func shortName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, branchPrefix), tagPrefix)
}

// shortestName is the full name only for a branch that a tag of its name hides.
func shortestName(refs []git.Ref, ref git.Ref) string {
	if found, _ := findRef(refs, shortName(ref.Name)); found != ref {
		return ref.Name
	}
	return shortName(ref.Name)
}

// resolveTrack finds what a track means now, and the version of the tag if it is one.
func (s *Sources) resolveTrack(ctx context.Context, source origin.Source, track origin.Track) (want git.Ref, version string, err error) {
	head := git.Ref{Name: "HEAD"}
	switch {
	case git.IsID(track.Ref):
		return git.Ref{ID: strings.ToLower(track.Ref)}, "", nil
	case track == origin.Track{} || track.Ref == head.Name:
		return head, "", nil
	}

	refs, err := s.gitRefs(ctx, source)
	if err != nil {
		return want, "", err
	}

	if track.Ref != "" {
		ref, found := findRef(refs, track.Ref)
		switch {
		case found:
			return ref, strings.Join(versionsOf(versionTags([]git.Ref{ref})), ""), nil
		case git.IsAbbreviation(track.Ref):
			return git.Ref{ID: strings.ToLower(track.Ref)}, "", nil
		case strings.HasPrefix(track.Ref, "refs/"): // such as a pull request's
			return git.Ref{Name: track.Ref}, "", nil
		}
		return want, "", noRef(source, track.Ref, refs)
	}

	tags := versionTags(refs)
	if len(tags) == 0 {
		return head, "", nil
	}

	versions := versionsOf(tags)
	if i := slices.IndexFunc(versions, origin.Matcher(track.Range)); i >= 0 {
		return tags[i].Ref, versions[i], nil
	}

	return want, "", fault.New(fault.NoSolution, "no tag of %s matches %s", source.Location, track.Range).
		WithHint("there are %s; or follow a branch, with #BRANCH", text.Some(versions, 10))
}

func (s *Sources) gitSnapshot(ctx context.Context, source origin.Source, track origin.Track) (*Snapshot, error) {
	if err := s.checkGitAccess(source); err != nil {
		return nil, err
	}
	if err := track.Check(); err != nil {
		return nil, err
	}

	want, version, err := s.resolveTrack(ctx, source, track)
	if err != nil {
		return nil, err
	}

	return s.git.commits.get(commitKey{s.ID(source), want}, func() (*Snapshot, error) {
		commit, err := s.git.client.Fetch(ctx, s.gitLocation(source), want)
		if err != nil {
			return nil, err
		}

		name := source.Location[strings.LastIndexByte(source.Location, ':')+1:]
		tree, err := skill.NewTree(path.Base(strings.TrimSuffix(name, ".git")), commit.Entries)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		return &Snapshot{Commit: commit.ID, Version: version, tree: tree}, nil
	})
}
