package registry

import (
	"github.com/shelf-skills/shelf/internal/base/hidden"
	"github.com/shelf-skills/shelf/skill"
)

// checkHiddenText refuses a skill that hides text from its reviewer. Where that
// is allowed, it adds the same message to the result's warnings.
func checkHiddenText(bundle *skill.Bundle, allowed bool, result *Publication) error {
	var findings []hidden.Finding
	for _, file := range bundle.Files {
		findings = append(findings, hidden.Concealed(file.Path, file.Data)...)
	}

	if len(findings) == 0 {
		return nil
	}

	description := hidden.Describe(bundle.Folder, result.Dir, findings)
	if !allowed {
		return hidden.Refuse(description)
	}

	result.Warnings = append(result.Warnings, description)
	return nil
}
