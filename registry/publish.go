package registry

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// PublishOptions say where to publish, and as which version. With neither
// Version nor Bump, it is the one in the frontmatter.
type PublishOptions struct {
	Registry string // host/namespace, or the absolute path of a folder registry
	Version  string
	Bump     string // major, minor or patch: raise the highest stable version, if the content differs
	DryRun   bool   // read the registry, and write nothing
	// FindGains downloads the version before each new one, to report what that could not do,
	// and which files differ.
	FindGains bool
	// NoProvenance leaves out the git repository, folder and commit that a skill comes from.
	NoProvenance bool
	// AllowHiddenText publishes a skill with text that a reviewer cannot see, and warns of it.
	AllowHiddenText bool
	// Key, if set, signs each version that it has not signed yet, also an unchanged one.
	Key *PrivateKey
	// BaseOf, if set, tells which folders are installed copies. One that would undo a newer version is refused.
	BaseOf func(dir string) (Base, error)
	// MembersOf checks the manifest of the set in dir, and returns its members. A set cannot be published without it.
	MembersOf func(set *skill.Bundle, dir string) ([]skill.Requirement, error)
	// EvaluationOf, if set, returns the latest result for a content hash, or the zero one. It is
	// attached to the version, also an unchanged one. Several calls may run at once.
	EvaluationOf func(hash string) Evaluation
	// Progress is told, one call at a time, of each skill that [Client.PublishAll] finishes.
	Progress func(done, total int)
}

// A Status is what became of a skill.
type Status string

// The outcomes of publishing.
const (
	Published Status = "published" // or would be, in a dry run
	Unchanged Status = "unchanged" // this content is there already
	Skipped   Status = "skipped"
	Failed    Status = "failed"
)

// A Publication reports on one skill.
type Publication struct {
	Name       string             `json:"name"`
	Dir        string             `json:"dir"`
	Set        bool               `json:"set,omitempty"`
	Status     Status             `json:"status"`
	Reason     string             `json:"reason,omitempty"` // why it was skipped or failed
	Version    string             `json:"version,omitempty"`
	Repository string             `json:"repository,omitempty"`
	Digest     string             `json:"digest,omitempty"` // of the manifest
	Hash       string             `json:"hash,omitempty"`
	Key        string             `json:"key,omitempty"`    // the hint of the key that signs it
	Signed     bool               `json:"signed,omitempty"` // a signature was added, or would be
	Files      []string           `json:"files,omitempty"`
	LeftOut    []skill.LeftOut    `json:"left_out,omitempty"`
	Gained     []skill.Capability `json:"gained,omitempty"` // set by [PublishOptions.FindGains]
	Warnings   []string           `json:"warnings,omitempty"`
	Err        error              `json:"-"`

	Provenance  Provenance   `json:"provenance,omitzero"`
	Uncommitted bool         `json:"uncommitted,omitempty"` // no commit is recorded, because the files differ from it
	Changes     *FileChanges `json:"changes,omitempty"`     // set by [PublishOptions.FindGains], except for a first version
	Evaluation  Evaluation   `json:"evaluation,omitzero"`   // the one that was attached now, or would be
}

// A publisher that loses a version to another chooses again, this many times at most.
const maxRaces = 50

// Publish sends the skill in dir to a registry. It refuses a skill whose
// requirements are known to be met by nothing.
func (c *Client) Publish(ctx context.Context, dir string, opts PublishOptions) (*Publication, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}

	bundle, err := skill.Load(dir)
	if err != nil {
		if tree, treeErr := skill.OpenDir(dir); treeErr == nil {
			if found := tree.Skills(); len(found) > 0 && !slices.ContainsFunc(found, func(f skill.Found) bool { return f.Dir == "." }) {
				return nil, fault.New(fault.CodeOf(err), "%s is not a skill, but holds %s", dir, text.Count(len(found), "skill")).
					WithHint("shelf publish %s --all", text.ShellWord(dir))
			}
		}
		return nil, err
	}

	result := &Publication{Name: bundle.Folder, Dir: dir}
	load := func() (*skill.Bundle, error) { return bundle, nil }
	c.publishJobs(ctx, []*job{{load: load, result: result}}, opts)
	if result.Err != nil {
		return nil, result.Err
	}
	return result, nil
}

func (opts PublishOptions) check() error {
	switch {
	case opts.Version != "" && opts.Bump != "":
		return fault.Usage("--version and --bump both choose the version").WithHint("give one of them")
	case !slices.Contains([]string{"", "major", "minor", "patch"}, opts.Bump):
		return fault.Usage("cannot bump %q", opts.Bump).WithHint("use --bump major, minor or patch")
	case opts.Version != "":
		if _, err := parseVersion(opts.Version); err != nil {
			return fault.Usage("%w", err)
		}
	}

	if filepath.IsAbs(opts.Registry) {
		return nil
	}

	_, _, err := splitNamespace(opts.Registry)
	return err
}

func (c *Client) repositoryOf(registry, name string) (*Repository, error) {
	if filepath.IsAbs(registry) {
		return c.Repository(filepath.Join(registry, RepositoryName(name)))
	}
	return c.Repository(strings.TrimRight(registry, "/") + "/" + RepositoryName(name))
}
