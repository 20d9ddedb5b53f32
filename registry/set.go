package registry

import (
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/skill"
)

// setAnnotation marks a set's catalog entry.
const setAnnotation = "shelf.set"

// requirementsOf returns what must be published before a bundle can be
// installed: a skill's requirements, or a set's members.
func (opts PublishOptions) requirementsOf(bundle *skill.Bundle, dir string) ([]skill.Requirement, error) {
	if !bundle.IsSet() {
		return bundle.Requires, nil
	}

	if opts.MembersOf == nil {
		return nil, fault.New(fault.InvalidSkill, "%s is a set, and its members cannot be checked", bundle.Folder).
			WithHint("set PublishOptions.MembersOf to resolver.MembersOf")
	}
	return opts.MembersOf(bundle, dir)
}

// requirementsPlace names where a job's requirements are written, for a hint.
func (j *job) requirementsPlace() string {
	if j.result.Set {
		return "[skills] of its " + skill.SetFileName
	}
	return "shelf.requires"
}
