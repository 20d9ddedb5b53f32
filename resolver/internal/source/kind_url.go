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
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// urlKind is an archive on the web, or a site with an index of skills (see wellknown.go).
var urlKind = kind{
	Traits: origin.Traits{
		Kind:             origin.URL,
		Implicit:         looksLikeURL,
		Parse:            parseURL,
		Check:            func(source origin.Source) error { return origin.CheckWebURL(source.Location) },
		URLs:             true,
		Sites:            true,
		CredentialAdvice: func(origin.Source) string { return urlCredentialAdvice },
	},
	open: (*Sources).webSnapshot,
}

const urlCredentialAdvice = "put the whole address, with the credential, in the environment variable " + origin.CredentialsVariable

// asURL returns an argument as a URL, if it is one. A forge's address may leave out https://.
func asURL(spelled string) (full string, ok bool) {
	if schemelessPage().MatchString(spelled) {
		return "https://" + spelled, true
	}
	return spelled, strings.Contains(spelled, "://")
}

// schemelessPage fits a forge that is no registry, and elsewhere a path that only a forge has.
var schemelessPage = lazy.Regexp(`^(?i:(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|git\.sr\.ht))(?:/|$)|` +
	`^[\w-]+\.[\w.-]+(?::\d+)?/(?:[^/]+/)*(?:-|_git|src/(?:branch|tag|commit))/`)

func looksLikeURL(spelled string) bool {
	_, ok := asURL(spelled)
	return ok
}

func parseLink(full string) (*url.URL, error) {
	link, err := url.Parse(full)
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid URL", full)
	}
	return link, nil
}

func parseURL(spelled string) (origin.Typed, error) {
	full, _ := asURL(spelled)
	link, err := parseLink(full)
	if err != nil {
		return origin.Typed{}, err
	}

	if link.Fragment != "" {
		return origin.Typed{}, fmt.Errorf("%s ends in #%s, but only a git repository has refs; leave it out", redacted(link), link.Fragment)
	}
	return origin.Typed{Source: origin.Source{Kind: origin.URL, Location: strings.TrimSuffix(link.String(), "/")}}, nil
}

// webSnapshot opens an archive at a URL, or else a site's index of skills.
func (s *Sources) webSnapshot(ctx context.Context, source origin.Source, _ origin.Track) (*Snapshot, error) {
	if err := s.Admit(source); err != nil {
		return nil, err
	}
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
	if source.IsSite() {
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
	if err := checkLink(w.start, link); err != nil {
		return nil, nil, err
	}

	client, final := *w.client, link
	client.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		if err := w.client.CheckRedirect(req, via); err != nil {
			return err
		}

		req.Header.Del("Referer") // it would hand a signed address to the next server
		final = req.URL
		return checkLink(via[len(via)-1].URL, final)
	}

	data, err := httpx.Get(ctx, &client, link.String(), limit)
	err = address.MaskError(err, link.String(), final.String())

	status, answered := errors.AsType[*httpx.StatusError](err)
	denied := answered && (status.Status == http.StatusUnauthorized || status.Status == http.StatusForbidden)
	if denied {
		err = fault.New(fault.Unauthorized, "%w", err).WithHint("if it needs a credential, %s", urlCredentialAdvice)
	}
	return data, final, err
}

// redacted is an address for a message. One that a server names may be signed.
func redacted(link *url.URL) string { return address.Clean(link.String()) }

// checkLink checks an address from a redirect or an index as a typed one is checked.
// It also stops a remote server from pointing shelf at this machine's own services.
func checkLink(from, to *url.URL) error {
	if err := origin.CheckWebURL(to.String()); err != nil {
		return fault.New(fault.UnsafeURL, "%w", err)
	}
	if onThisMachine(to) && !onThisMachine(from) {
		return fault.New(fault.UnsafeURL, "%s is refused: %s may not point at this machine", redacted(to), from.Host)
	}
	return nil
}

func onThisMachine(link *url.URL) bool {
	host := strings.TrimSuffix(strings.ToLower(link.Hostname()), ".")
	ip, err := netip.ParseAddr(host)
	localName := host == "" || strings.HasSuffix("."+host, ".localhost")
	localIP := err == nil && (ip.IsLoopback() || ip.Unmap().IsUnspecified())
	return localName || localIP
}
