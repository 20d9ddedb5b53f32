package hook

import (
	"context"
	"errors"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

const (
	relativesAtOnce = 16
	maxRelatives    = 3 // whose recalls are spelled out
)

// restoreRelatives restores and withdraws skills in the projects above and in
// the members, since an agent that starts in this project reads theirs too.
func restoreRelatives(ctx context.Context, project *resolver.Project) (reply, error) {
	above, aboveErr := project.Above()
	members, _, membersErr := project.Members()
	relatives := append(above, members...)

	replies, errs := make([]reply, len(relatives)), make([]error, len(relatives))
	var group errgroup.Group
	group.SetLimit(relativesAtOnce)
	for i, relative := range relatives {
		group.Go(func() error {
			replies[i], errs[i] = restoreRelative(ctx, project, relative)
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs

	var r reply
	affected := 0
	for _, one := range replies {
		r.Reload = r.Reload || one.Reload
		if one.notice != "" {
			affected++
		}
		if affected <= maxRelatives {
			r.notice = paragraphs(r.notice, one.notice)
		}
	}

	if more := affected - maxRelatives; more > 0 {
		r.notice = paragraphs(r.notice, "`shelf outdated` names what is recalled in "+text.Count(more, "more project")+".")
	}
	if r.notice != "" {
		r.Context = recallPreface + r.notice
	}
	return r, errors.Join(append(errs, aboveErr, membersErr)...)
}

func restoreRelative(ctx context.Context, project, relative *resolver.Project) (reply, error) {
	restored, _, restoreErr := relative.Restore(ctx)
	recalls, err := relative.Withdraw(ctx)

	r := reply{Reload: len(restored) > 0}
	for _, recall := range recalls {
		r.Reload = r.Reload || recall.Removed
	}

	dir, _ := filepath.Rel(project.Root(), relative.Root()) // one is inside the other
	r.notice = sayRecalls(recalls, err, "shelf update -C "+text.Inert(text.ShellWord(filepath.ToSlash(dir)), maxReason))
	return r, errors.Join(restoreErr, err)
}
