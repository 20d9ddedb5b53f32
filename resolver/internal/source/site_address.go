package source

import (
	"context"
	"net/url"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// SiteOrRepository says what a typed URL means: the site if its path has an index
// of skills, else the repository there. A self-hosted repository's URL looks like any other.
func (s *Sources) SiteOrRepository(ctx context.Context, typed origin.Source) (origin.Source, error) {
	link, err := url.Parse(typed.Location)
	if err != nil || link.Path == "" {
		return typed, err
	}

	snapshot, siteErr := s.Snapshot(ctx, typed, origin.Track{})
	if siteErr == nil {
		siteErr = refuseHostIndex(snapshot, link)
	}
	if link.RawQuery != "" || !fault.Is(siteErr, fault.NotFound, fault.Unauthorized) {
		return typed, siteErr
	}

	repository := origin.Source{Kind: origin.Git, Location: typed.Location}
	if refs, _ := s.gitRefs(ctx, repository); len(refs) == 0 {
		return typed, siteErr // which says more than git's error about a URL that is no repository
	}
	return repository, nil
}

// refuseHostIndex keeps a whole host's skills from being taken for those of one path.
func refuseHostIndex(snapshot *Snapshot, link *url.URL) error {
	if opened, ok := snapshot.tree.(*site); !ok || !opened.ofHost {
		return nil
	}

	root := link.Scheme + "://" + link.Host
	return fault.New(fault.NotFound, "%s has no index of skills, though its host has one", redacted(link)).
		WithHint("for the skills of the whole host, use %s", text.ShellWord(root))
}
