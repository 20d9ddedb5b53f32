package catalog

import (
	"context"
	"path"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/internal/server/upstream"
	"github.com/shelf-skills/shelf/registry"
)

// A remote is an upstream registry.
type remote struct {
	client   *registry.Client
	upstream *upstream.Registry
}

func (r remote) locate(repository string) (string, bool) {
	return r.upstream.Host + "/" + repository, r.upstream.Holds(repository)
}

// written is unknown: the distribution API has no dates.
func (remote) written(string, string) time.Time { return time.Time{} }

func (r remote) scan(ctx context.Context) (map[string]stamp, error) {
	repositories, err := r.upstream.Repositories(ctx)
	namespaces := map[string]bool{}
	if upstream.Refused(err) || (err == nil && len(repositories) == 0) { // the namespace's own catalog still answers
		namespaces[r.upstream.Namespace] = true
	} else if err != nil {
		return nil, httpx.Explain(err, r.upstream.Host)
	}

	for _, repository := range repositories {
		namespaces[path.Dir(repository)] = true
	}

	found := map[string]stamp{}
	for namespace := range namespaces {
		entries, err := r.client.Catalog(ctx, path.Join(r.upstream.Host, namespace))
		if err != nil {
			return nil, err
		}

		for _, entry := range entries {
			found[strings.TrimPrefix(entry.Repository, r.upstream.Host+"/")] = stamp{entry: entry}
		}
	}
	return found, nil
}
