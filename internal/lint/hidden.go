package lint

import (
	"github.com/shelf-skills/shelf/internal/base/hidden"
	"github.com/shelf-skills/shelf/skill"
)

// checkHidden reports, once a line, characters that a model reads and a person
// does not see. An error here is what publishing and adding refuse.
func (c *checker) checkHidden(file skill.File) {
	for _, found := range hidden.Find(file.Path, file.Data) {
		level := Warning
		if found.Conceals {
			level = Error
		}
		c.add(level, "hidden-unicode", found.File, found.Line, "%s", found.Message)
	}
}
