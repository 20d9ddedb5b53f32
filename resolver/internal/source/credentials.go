package source

import (
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// gitLocation is a repository's address with the credential that the project's files give it, if any.
func (s *Sources) gitLocation(source origin.Source) string {
	for _, written := range s.Credentialed {
		if address.Clean(written) == source.Location {
			return written
		}
	}
	return source.Location
}

// credentialFor finds the address with a credential that is nearest above an
// archive or a site, or nil. The user's own win over those in the project's files.
func (s *Sources) credentialFor(target *url.URL) (*url.URL, error) {
	var own []*url.URL
	for i, written := range strings.Fields(os.Getenv(origin.CredentialsVariable)) {
		parsed, err := url.Parse(written)
		if err != nil || parsed.Host == "" {
			return nil, fault.Usage("entry %d of %s is not a URL", i+1, origin.CredentialsVariable).
				WithHint("list whole addresses with spaces between them, and write / ? # in a password as %%2F %%3F %%23")
		}
		if covers(parsed, target) {
			own = append(own, parsed)
		}
	}

	for _, candidate := range own {
		if address.Clean(candidate.String()) == target.String() {
			return candidate, nil
		}
	}

	if len(own) > 0 {
		return slices.MaxFunc(own, func(a, b *url.URL) int { return len(a.Path) - len(b.Path) }), nil
	}

	for _, written := range s.Credentialed {
		parsed, err := url.Parse(written)
		if err == nil && address.Clean(parsed.String()) == target.String() {
			return parsed, nil
		}
	}
	return nil, nil
}

func covers(prefix, target *url.URL) bool {
	folder := strings.TrimSuffix(prefix.Path, "/") + "/"
	return sameServer(prefix, target) && strings.HasPrefix(path.Clean("/"+target.Path)+"/", folder)
}

func sameServer(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// A signingTransport adds an address's credential to each request for its own
// server. The client never sees it, so no error or redirect can pass it on.
type signingTransport struct {
	base       http.RoundTripper
	credential *url.URL
}

func (t signingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	// An address that the server signed itself must go as it is.
	if !sameServer(t.credential, request.URL) || address.HasCredential(request.URL.String()) {
		return t.base.RoundTrip(request)
	}

	signed := request.Clone(request.Context())
	if user := t.credential.User; user != nil {
		password, _ := user.Password()
		signed.SetBasicAuth(user.Username(), password)
	}

	signed.URL.RawQuery = mergeQueries(request.URL, t.credential)
	return t.base.RoundTrip(signed)
}

// mergeQueries keeps the spelling and the order of a signed query, which its signature may cover.
func mergeQueries(target, credential *url.URL) string {
	if address.Clean("?"+credential.RawQuery) == "?"+target.RawQuery {
		return credential.RawQuery
	}

	pairs := strings.FieldsFunc(target.RawQuery, func(r rune) bool { return r == '&' })
	for pair := range strings.SplitSeq(credential.RawQuery, "&") {
		name, _, _ := strings.Cut(pair, "=")
		if pair != "" && !target.Query().Has(name) {
			pairs = append(pairs, pair)
		}
	}
	return strings.Join(pairs, "&")
}
