package skill

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/base/address"
)

// A Requirement is one line of metadata["shelf.requires"]: either a sibling's
// Name with an optional Range, or an OCI Reference.
type Requirement struct {
	Name      string
	Range     string
	Reference string // as written, with its range, tag or digest
}

// ParseRequirement reads NAME, NAME@RANGE or an OCI reference.
func ParseRequirement(line string) (Requirement, error) {
	line = strings.TrimSpace(line)
	if address.HasCredential(line) {
		return Requirement{}, fmt.Errorf("the requirement %q is written with a password or token; leave that out, since each user logs in with shelf login", address.Clean(line))
	}

	host, _, hasPath := strings.Cut(line, "/")
	isHost := host == "localhost" || (strings.ContainsAny(host, ".:") && strings.Trim(host, ".") != "")
	otherScheme := strings.Contains(strings.TrimPrefix(line, "oci://"), "://")
	if hasPath && isHost && !otherScheme {
		return Requirement{Reference: line}, nil
	}

	name, versions, _ := strings.Cut(line, "@")
	requirement := Requirement{Name: strings.TrimSpace(name), Range: strings.TrimSpace(versions)}
	if !SafeName(requirement.Name) {
		return Requirement{}, fmt.Errorf("the requirement %q is not one NAME, NAME@RANGE or OCI reference", line)
	}
	if _, err := semver.NewConstraint(requirement.Range); requirement.Range != "" && err != nil {
		return Requirement{}, fmt.Errorf("the requirement %q has no valid range, such as ^1.2; write one requirement a line", line)
	}
	return requirement, nil
}

func (r Requirement) String() string {
	if r.Range != "" {
		return r.Name + "@" + r.Range
	}
	return r.Name + r.Reference
}

func (s *Skill) readRequirements(field Field) {
	if field.Kind == Map {
		s.block("requires", field.Line, "shelf.requires must be text with one NAME@RANGE a line, not a map")
		return
	}
	for _, item := range append(Fields{field}, field.Items...) {
		for line := range strings.Lines(item.Text) {
			if strings.TrimSpace(line) == "" {
				continue
			}
			if requirement, err := ParseRequirement(line); err != nil {
				s.block("requires", field.Line, "%v", err)
			} else {
				s.Requires = append(s.Requires, requirement)
			}
		}
	}
}
