package resolver

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// isDenied reports whether a registry keeps a repository from this user. Some set
// access for each repository, and answer the same for one that was deleted.
func isDenied(err error) bool {
	return fault.Is(err, fault.Denied, fault.Unauthorized)
}

// checkDenied lets a namespace's other skills be taken where some are denied, and
// notes those. It fails where a name, a pattern or --all would get nothing else.
// denied holds the error for each denied choice, and nil for the others.
func checkDenied(choices []choice, denied []error, selection Selection, found *finding) error {
	globs := selection.Skills
	if len(globs) == 0 {
		globs = []string{"*"}
	}

	for i, err := range denied {
		wanted := false
		for _, glob := range globs {
			if err == nil || !doublestar.MatchUnvalidated(glob, choices[i].Name) {
				continue
			}
			if !slices.ContainsFunc(choices, func(c choice) bool { return c.hasName(glob) }) {
				return err
			}
			wanted = true
		}

		if wanted && !selection.All { // choose names all that --all skips
			found.notes = append(found.notes, "skipped "+choices[i].skip)
		}
	}
	return nil
}
