package registry

import (
	"context"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/skill"
)

// PublishAll publishes the skills under dir, several at once and each after the
// siblings that it requires. It skips nested skills, duplicates and those not meant
// for consumers. A skill that fails is reported with its Err and does not stop the
// others, except those whose requirement it leaves unmet.
func (c *Client) PublishAll(ctx context.Context, dir string, opts PublishOptions) ([]*Publication, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}

	tree, err := skill.OpenDir(dir)
	if err != nil {
		return nil, err
	}

	var results []*Publication
	var jobs []*job
	for _, found := range tree.Skills() {
		result := &Publication{Name: found.Folder, Dir: filepath.Join(dir, found.Dir)}
		results = append(results, result)
		switch {
		case found.Nested:
			result.Status, result.Reason = Skipped, "it is inside another skill"
		case found.DuplicateOf != "":
			result.Status, result.Reason = Skipped, "it has the same name as "+filepath.Join(dir, found.DuplicateOf)
		case found.Withheld != "":
			result.Status, result.Reason = Skipped, found.Withheld+"; to publish it, name its folder"
		default:
			jobs = append(jobs, &job{load: loader(tree, found), result: result})
		}
	}

	if len(results) == 0 {
		return nil, fault.New(fault.NoSkills, "%s holds no %s", dir, skill.FileName).WithHint("start a skill with shelf new NAME")
	}

	c.publishJobs(ctx, jobs, opts)
	return results, ctx.Err()
}

func loader(tree *skill.Tree, found skill.Found) func() (*skill.Bundle, error) {
	return func() (*skill.Bundle, error) {
		if found.Err != nil {
			return nil, found.Err
		}
		return tree.Load(found.Dir)
	}
}
