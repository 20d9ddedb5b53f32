package resolver

import (
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// A Yanked is a version that its publisher withdrew.
type Yanked struct {
	Version  string `json:"version"`
	Reason   string `json:"reason"`
	Recalled bool   `json:"recalled,omitempty"` // as harmful, so an install refuses it
}

// yankedAmong picks out the versions that were withdrawn.
func yankedAmong(versions []registry.Version) []Yanked {
	var yanked []Yanked
	for _, v := range versions {
		if v.Yanked {
			yanked = append(yanked, Yanked{Version: v.Version, Reason: v.Reason, Recalled: v.Recalled})
		}
	}
	return yanked
}

// Published reads NAME@VERSION, or a skill's full address in a registry. It returns
// the repository as the registry client takes it, and what follows the @.
func (p *Project) Published(spelled string) (repository, version string, err error) {
	s := &session{Project: p}
	if s.manifest, _, err = p.readManifest(); err != nil {
		return "", "", err
	}

	typed, err := s.parse(spelled)
	if err != nil {
		return "", "", err
	}
	if !typed.Traits().Registry || typed.Range == "" {
		return "", "", fault.Usage("%s is not a version of a skill in a registry", spelled).WithHint("write NAME@1.2.0, or HOST/NAMESPACE/NAME@1.2.0")
	}
	return p.sources(nil, false).Address(typed.Location), typed.Range, nil
}

// refuseYanked explains a range that no offer fits, if a yanked version would have.
func (s *session) refuseYanked(typed origin.Typed, offers []string) error {
	for _, yanked := range s.from.Yanked(typed.Source) {
		if origin.Matcher(typed.Range)(yanked.Version) {
			hint := "ask its publisher for a new version"
			if len(offers) > 0 {
				hint = "ask for another version, such as " + typed.Base() + "@" + offers[0]
			}
			return fault.New(fault.Yanked, "%s", source.SayYanked(typed.Base(), yanked)).WithHint("%s", hint)
		}
	}
	return nil
}
