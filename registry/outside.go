package registry

import (
	"slices"

	"github.com/shelf-skills/shelf/internal/base/outside"
	"github.com/shelf-skills/shelf/skill"
)

// warnOutside names what a skill uses from outside its folder, which is not published with it.
func warnOutside(j *job) {
	var references []outside.Reference
	for _, file := range j.bundle.Files {
		references = append(references, outside.Find(file.Path, file.Data)...)
	}

	isBeside := func(name string) bool {
		return name == j.bundle.Folder || slices.ContainsFunc(j.bundle.Requires, func(r skill.Requirement) bool { return r.Name == name })
	}
	if missing := outside.Missing(references, outside.OnDisk(j.result.Dir), isBeside); len(missing) > 0 {
		j.warn("those who install %s will lack %s\n%s", j.result.Name, outside.List(missing), missing[0].Advice())
	}
}
