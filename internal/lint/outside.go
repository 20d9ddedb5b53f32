package lint

import (
	"slices"

	"github.com/shelf-skills/shelf/internal/base/outside"
	"github.com/shelf-skills/shelf/skill"
)

// checkOutside reports the paths in prose, commands and scripts that leave the
// skill. It runs after checkLinks, which reports Markdown links.
func (c *checker) checkOutside(file skill.File, exists outside.Exists) {
	for _, r := range outside.Missing(outside.Find(file.Path, file.Data), exists, c.isBeside) {
		reported := slices.ContainsFunc(c.findings, func(f Finding) bool {
			return f.Code == "outside-link" && f.File == r.File && f.Line == r.Line
		})
		if !r.Link && !reported {
			c.add(Warning, "outside-path", r.File, r.Line, "%s is outside the skill, so it is missing once installed; %s", r.Written, r.Advice())
		}
	}
}

// isBeside reports whether a skill of that name is installed whenever this one is.
func (c *checker) isBeside(name string) bool {
	return name == c.Folder || slices.ContainsFunc(c.Requires, func(r skill.Requirement) bool { return r.Name == name })
}
