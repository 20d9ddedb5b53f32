package installcmd

import (
	"context"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver"
)

// namesByProject gives each project, by its root, those of names that it has.
// A name that none has is refused before anything changes.
func namesByProject(ctx context.Context, projects []*resolver.Project, names []string) (map[string][]string, error) {
	if len(projects) == 1 || len(names) == 0 {
		return map[string][]string{projects[0].Root(): names}, nil
	}

	byProject := map[string][]string{}
	var known []string
	for _, project := range projects {
		own, err := project.Manages(ctx, names)
		if err != nil {
			own = names // its update fails in the same way, and says so
		}

		byProject[project.Root()] = own
		known = append(known, own...)
	}

	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fault.New(fault.NotFound, "%s is not a skill that shelf manages in this project or its members", name).
				WithHint("see what can be updated with: shelf outdated")
		}
	}
	return byProject, nil
}
