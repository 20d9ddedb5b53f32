package resolver

import (
	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// Repository reads a skill's name or its full address in a registry, without a
// version. It returns the repository as the registry client takes it.
func (p *Project) Repository(spelled string) (string, error) {
	m, _, err := p.readManifest()
	if err != nil {
		return "", err
	}

	s := &session{Project: p, manifest: m}
	typed, err := s.parse(spelled)
	if err != nil {
		return "", err
	}
	if !typed.Traits().Registry || typed.Track != (origin.Track{}) {
		return "", fault.Usage("%s is not a whole skill in a registry", address.Clean(spelled)).
			WithHint("write NAME or HOST/NAMESPACE/NAME; to withdraw one version, use shelf yank")
	}
	return p.sources(nil, false).Address(typed.Location), nil
}

// warnDeprecated covers the skills whose versions this command has listed. It makes no request.
func (r *Report) warnDeprecated(s *session, next lock.Lock) {
	for _, name := range next.Names() {
		if deprecation := s.from.Deprecation(next[name].Source); deprecation.Deprecated {
			r.warn("%s is %s", name, deprecation)
		}
	}
}
