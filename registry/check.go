package registry

import "github.com/shelf-skills/shelf/skill"

// Check makes the checks of [Client.Publish] that need no registry, on the
// bundle that was loaded from dir: it refuses a broken skill, a secret and,
// unless that is allowed, hidden text.
func Check(bundle *skill.Bundle, dir string, allowHiddenText bool) (warnings []string, err error) {
	if err := checkPublishable(bundle, dir, ""); err != nil {
		return nil, err
	}

	checked := &job{bundle: bundle, result: &Publication{Name: bundle.Folder, Dir: dir}}
	if err := checkHiddenText(bundle, allowHiddenText, checked.result); err != nil {
		return nil, err
	}

	warnOutside(checked)
	return checked.result.Warnings, nil
}
