package trust

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

const maxKeySize = 64 << 10

// A Policy is the [trust] tables that bind a project, with what is needed to apply them.
type Policy struct {
	Tables  func() ([]Table, error)
	Sources *source.Sources
	Dirs    home.Dirs
}

// A Table is the [trust] of one manifest.
type Table struct {
	From   string // names the manifest, for messages
	Rules  []manifest.Trust
	KeyDir string // where relative paths of keys start
	Within string // the folder that key files must be in; "" allows any
}

// Enforce fails unless every skill that [trust] covers is properly signed.
func (p Policy) Enforce(ctx context.Context, skills lock.Lock) error {
	refused, err := p.refusals(ctx, skills, true)
	return cmp.Or(err, firstRefusal(refused))
}

// CheckOffline is Enforce with no network and no writes. A signature that it
// cannot verify that way is an error.
func (p Policy) CheckOffline(ctx context.Context, skills lock.Lock) error {
	refused, err := p.refusals(ctx, skills, false)
	if err != nil {
		return err
	}

	var unknown []string
	for _, name := range slices.Sorted(maps.Keys(refused)) {
		if fault.Is(refused[name], fault.Offline) {
			unknown = append(unknown, name)
			delete(refused, name)
		}
	}

	if err := firstRefusal(refused); err != nil {
		return fault.Check(fault.CodeOf(err), "%w", err)
	}
	if len(unknown) > 0 {
		return fault.Check(fault.Unverified, "--check uses no network, so these signatures are not verified: %s", text.Some(unknown, 10)).
			WithHint("verify them first with: shelf install --frozen")
	}
	return nil
}

func firstRefusal(refused map[string]error) error {
	switch names := slices.Sorted(maps.Keys(refused)); len(names) {
	case 0:
		return nil
	case 1:
		return refused[names[0]]
	default:
		return fmt.Errorf("%w\nalso not verified: %s", refused[names[0]], text.Some(names[1:], 10))
	}
}

// refusals returns an error for each skill that fails a rule which covers it.
func (p Policy) refusals(ctx context.Context, skills lock.Lock, record bool) (map[string]error, error) {
	rules, err := p.rules()
	if err != nil || len(rules) == 0 {
		return nil, err
	}

	names := skills.Names()
	reasons := make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(source.Parallel)
	for i, name := range names {
		group.Go(func() error {
			for _, rule := range rules {
				if reasons[i] == nil && p.covers(rule.Glob, skills[name].Source) {
					reasons[i] = Verify(ctx, p.Sources, rule, skills[name], record)
				}
			}
			return ctx.Err()
		})
	}

	err = group.Wait()
	refused := map[string]error{}
	for i, reason := range reasons {
		if reason != nil {
			refused[names[i]] = reason
		}
	}
	return refused, err
}

// covers reports whether a rule applies to a source. Folder registries are also
// compared with their links resolved.
func (p Policy) covers(glob string, from origin.Source) bool {
	inFolder := origin.IsPath(glob) || strings.HasPrefix(glob+"/", origin.Personal+"/")
	switch {
	case !from.Traits().Registry:
		return false
	case from.Host() != "":
		return !inFolder && Covers(glob, from.Location)
	case !inFolder:
		return Under(glob, strings.TrimLeft(from.Location, "/"))
	}

	base, pattern := doublestar.SplitPattern(glob + "/**")
	base, repository := p.Sources.Address(base), p.Sources.Address(from.Location)
	below := func(base, repository string) bool {
		rel, err := filepath.Rel(base, repository)
		return err == nil && fsx.Within(base, repository) && Under(pattern, filepath.ToSlash(rel))
	}

	realBase, baseErr := fsx.Resolve(base)
	realRepository, err := fsx.Resolve(repository)
	reallyBelow := baseErr == nil && err == nil && below(realBase, realRepository)
	return below(base, repository) || reallyBelow
}

func (p Policy) rules() ([]Rule, error) {
	tables, err := p.Tables()
	if err != nil {
		return nil, err
	}

	var rules []Rule
	for _, table := range tables {
		more, err := table.read(p.Dirs)
		if err != nil {
			return nil, err
		}
		rules = append(rules, more...)
	}
	return rules, nil
}

func (t Table) read(dirs home.Dirs) ([]Rule, error) {
	var rules []Rule
	for _, written := range t.Rules {
		rule := Rule{Glob: written.Glob, From: t.From}
		for _, spelled := range written.Keys {
			key, err := t.readKey(dirs, spelled)
			if err != nil {
				return nil, fault.New(fault.BadKey, "%s: cannot use a key that [trust] lists for %s: %w", t.From, written.Glob, err).
					WithHint("give the path of a .pub file in the project, or its text; shelf keygen makes one")
			}
			rule.Keys = append(rule.Keys, key)
		}
		rules = append(rules, rule)
	}

	return rules, nil
}

func (t Table) readKeyFile(path string) ([]byte, error) {
	if t.Within == "" {
		return fsx.ReadFile(path, maxKeySize)
	}

	path, err := fsx.ResolveWithin(t.Within, path)
	if err != nil {
		return nil, err
	}
	return fsx.ReadFileIn(t.Within, path, maxKeySize)
}

// readKey takes a key's text or its path.
func (t Table) readKey(dirs home.Dirs, spelled string) (key *registry.PublicKey, err error) {
	if strings.Contains(spelled, "-----BEGIN") {
		return registry.ParsePublicKey([]byte(spelled))
	}

	path := filepath.FromSlash(dirs.Expand(strings.ReplaceAll(spelled, `\`, "/")))
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.KeyDir, path)
	}

	data, err := t.readKeyFile(path)
	if err != nil {
		return nil, err
	}
	if key, err = registry.ParsePublicKey(data); err != nil {
		return nil, fmt.Errorf("%s: %w", spelled, err)
	}
	return key, nil
}
