package download

import (
	"github.com/shelf-skills/shelf/internal/base/outside"
	"github.com/shelf-skills/shelf/skill"
)

// Outside lists the paths in a skill's files that leave its folder.
func Outside(bundle *skill.Bundle) []outside.Reference {
	var references []outside.Reference
	for _, file := range bundle.Files {
		references = append(references, outside.Find(file.Path, file.Data)...)
	}
	return references
}
