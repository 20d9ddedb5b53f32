package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// webSnapshot opens an archive at a URL, or else a site's index of skills.
func (s *Sources) webSnapshot(ctx context.Context, source origin.Source) (*Snapshot, error) {
	if err := s.NeedNetwork(source); err != nil {
		return nil, err
	}

	link, err := url.Parse(source.Location)
	if err != nil {
		return nil, err
	}

	client, err := httpx.NewClient(httpx.Options{CAFile: s.Network.CAFile})
	if err != nil {
		return nil, err
	}

	credential, err := s.credentialFor(link)
	if err != nil {
		return nil, err
	}
	if credential != nil {
		client.Transport = signingTransport{client.Transport, credential}
	}

	from := web{client: client, start: link}
	if !origin.IsArchive(source.Location) {
		opened, err := from.openSite(ctx)
		return &Snapshot{tree: opened}, err
	}

	data, _, err := from.get(ctx, link, skill.MaxSize)
	if err != nil {
		return nil, err
	}

	opened, err := skill.OpenArchive(data, archiveName(path.Base(link.Path)))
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
func (w web) get(ctx context.Context, link *url.URL, limit int64) ([]byte, *url.URL, error) {
	if err := checkLead(w.start, link); err != nil {
		return nil, nil, err
	}

	client, final := *w.client, link
	client.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		if err := w.client.CheckRedirect(req, via); err != nil {
			return err
		}

		req.Header.Del("Referer") // it would hand a signed address to the next server
		final = req.URL
		return checkLead(via[len(via)-1].URL, final)
	}

	data, err := httpx.Get(ctx, &client, link.String(), limit)
	err = address.MaskError(err, link.String(), final.String())

	status, answered := errors.AsType[*httpx.StatusError](err)
	if answered && (status.Status == http.StatusUnauthorized || status.Status == http.StatusForbidden) {
		err = fault.New(fault.Unauthorized, "%w", err).WithHint("if it needs a credential, %s", origin.Source{Kind: origin.URL}.CredentialAdvice())
	}
	return data, final, err
}

// shown is an address for a message. One that a server names may be signed.
func shown(link *url.URL) string { return address.Clean(link.String()) }

// checkLead holds an address that a server named to the rules for a typed one.
// A server elsewhere may not aim shelf at this machine's own services.
func checkLead(from, to *url.URL) error {
	if err := origin.CheckWebURL(to.String()); err != nil {
		return fault.New(fault.UnsafeURL, "%w", err)
	}
	if onThisMachine(to) && !onThisMachine(from) {
		return fault.New(fault.UnsafeURL, "%s is refused: %s may not point at this machine", shown(to), from.Host)
	}
	return nil
}

func onThisMachine(link *url.URL) bool {
	host := strings.TrimSuffix(strings.ToLower(link.Hostname()), ".")
	ip, err := netip.ParseAddr(host)
	return host == "" || strings.HasSuffix("."+host, ".localhost") || (err == nil && (ip.IsLoopback() || ip.Unmap().IsUnspecified()))
}
