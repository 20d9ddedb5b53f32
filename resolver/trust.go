package resolver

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
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/resolver/internal/trust"
)

const maxKeySize = 64 << 10

// enforceTrust fails unless every skill that [trust] covers is properly signed.
func (s *session) enforceTrust(ctx context.Context, skills lock.Lock) error {
	refused, err := s.untrusted(ctx, skills, true)
	return cmp.Or(err, firstRefusal(refused))
}

// admitSigners holds a change to [trust]. Removing and shelving answer only for
// what they write, so that unsigned skills can be removed one by one.
func (s *session) admitSigners(ctx context.Context, c *change, outcomes map[string]install.Outcome) error {
	skills := c.Lock
	if c.asked && !c.budgeted {
		skills = maps.Clone(skills)
		maps.DeleteFunc(skills, func(name string, _ lock.Entry) bool { return !outcomes[name].Wrote })
	}
	return s.enforceTrust(ctx, skills)
}

// checkTrust neither writes nor uses the network, and does not pass what it thus cannot tell.
func (s *session) checkTrust(ctx context.Context, c *change) error {
	refused, err := s.untrusted(ctx, c.Lock, false)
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

// untrusted says why, for each skill that fails a glob which covers it.
func (s *session) untrusted(ctx context.Context, skills lock.Lock, record bool) (map[string]error, error) {
	rules, err := s.trustRules()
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
				if reasons[i] == nil && s.covers(rule.Glob, skills[name].Source) {
					reasons[i] = trust.Verify(ctx, s.from, rule, skills[name], record)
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

// covers compares folder registries by where they really are.
func (s *session) covers(glob string, from origin.Source) bool {
	inFolder := origin.IsPath(glob) || strings.HasPrefix(glob+"/", origin.Personal+"/")
	switch {
	case from.Kind != origin.OCI:
		return false
	case from.Host() != "":
		return !inFolder && trust.Covers(glob, from.Location)
	case !inFolder:
		return trust.Under(glob, strings.TrimLeft(from.Location, "/"))
	}

	base, pattern := doublestar.SplitPattern(glob + "/**")
	base, repository := s.from.Address(base), s.from.Address(from.Location)
	below := func(base, repository string) bool {
		rel, err := filepath.Rel(base, repository)
		return err == nil && fsx.Within(base, repository) && trust.Under(pattern, filepath.ToSlash(rel))
	}

	realBase, baseErr := fsx.Resolve(base)
	realRepository, err := fsx.Resolve(repository)
	return below(base, repository) || (baseErr == nil && err == nil && below(realBase, realRepository))
}

func (s *session) trustRules() ([]trust.Rule, error) {
	var rules []trust.Rule
	for _, written := range s.manifest.Trust {
		rule := trust.Rule{Glob: written.Glob}
		for _, spelled := range written.Keys {
			key, err := s.readKey(spelled)
			if err != nil {
				return nil, fault.New(fault.BadKey, "%s: cannot use a key that [trust] lists for %s: %w", manifest.FileName, written.Glob, err).
					WithHint("give the path of a .pub file in the project, or its text; shelf keygen makes one")
			}
			rule.Keys = append(rule.Keys, key)
		}
		rules = append(rules, rule)
	}

	return rules, nil
}

func (s *session) readKey(spelled string) (key *registry.PublicKey, err error) {
	if strings.Contains(spelled, "-----BEGIN") {
		return registry.ParsePublicKey([]byte(spelled))
	}

	path := filepath.FromSlash(s.dirs.Expand(strings.ReplaceAll(spelled, `\`, "/")))
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.config, path)
	}

	if !s.opts.Global {
		if path, err = fsx.ResolveWithin(s.root, path); err != nil {
			return nil, err
		}
	}

	data, err := fsx.ReadFile(path, maxKeySize)
	if err != nil {
		return nil, err
	}
	if key, err = registry.ParsePublicKey(data); err != nil {
		return nil, fmt.Errorf("%s: %w", spelled, err)
	}
	return key, nil
}
