package source

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"

	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/httpx"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// webSnapshot opens an archive at a URL, or else a site's index of skills.
func (s *Sources) webSnapshot(ctx context.Context, source origin.Source) (*Snapshot, error) {
	if err := s.NeedNetwork(source); err != nil {
		return nil, err
	}
	address, err := url.Parse(source.Location)
	if err != nil {
		return nil, err
	}
	client, err := httpx.NewClient(httpx.Options{CAFile: s.Network.CAFile})
	if err != nil {
		return nil, err
	}
	from := web{client: client, start: address}
	if !origin.IsArchive(source.Location) {
		opened, err := from.openSite(ctx)
		return &Snapshot{tree: opened}, err
	}
	data, _, err := from.get(ctx, address, skill.MaxSize)
	if err != nil {
		return nil, err
	}
	opened, err := skill.OpenArchive(data, archiveName(path.Base(address.Path)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return &Snapshot{tree: opened}, nil
}

// web downloads what one source leads to.
type web struct {
	client *http.Client
	start  *url.URL
}

// get also returns the address that answered, after any redirects.
func (w web) get(ctx context.Context, address *url.URL, limit int64) ([]byte, *url.URL, error) {
	if err := checkLead(w.start, address); err != nil {
		return nil, nil, err
	}
	client, final := *w.client, address
	client.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		if err := w.client.CheckRedirect(req, via); err != nil {
			return err
		}
		final = req.URL
		return checkLead(via[len(via)-1].URL, final)
	}
	data, err := httpx.Get(ctx, &client, address.String(), limit)
	return data, final, err
}

// checkLead holds an address that a server named to the rules for a typed one.
// A server elsewhere may not aim shelf at this machine's own services.
func checkLead(from, to *url.URL) error {
	if err := origin.CheckWebURL(to.String()); err != nil {
		return fault.New("unsafe_url", "%w", err)
	}
	if onThisMachine(to) && !onThisMachine(from) {
		return fault.New("unsafe_url", "%s is refused: %s may not point at this machine", to.Redacted(), from.Host)
	}
	return nil
}

func onThisMachine(address *url.URL) bool {
	host := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	ip, err := netip.ParseAddr(host)
	return host == "" || strings.HasSuffix("."+host, ".localhost") || err == nil && (ip.IsLoopback() || ip.Unmap().IsUnspecified())
}
