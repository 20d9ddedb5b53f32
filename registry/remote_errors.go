package registry

import (
	"errors"
	"net/http"

	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/internal/base/served"
)

// explain turns a registry's error into one that names its cause and has a hint. what
// names the thing that was being read or written.
func (c *Client) explain(err error, host, what string) error {
	if errors.Is(err, errdef.ErrNotFound) {
		return notFound(what)
	}

	noLogin := errors.Is(err, auth.ErrBasicCredentialNotFound)
	answer, ok := errors.AsType[*errcode.ErrorResponse](err)
	wrongLogin := ok && answer.StatusCode == http.StatusUnauthorized
	if (noLogin || wrongLogin) && c.served.Kind(host) == served.Personal {
		return fault.New(fault.Unauthorized, "%s serves a personal registry, and only its owner may write to it", host).
			WithHint("if it is yours, use the HOME and SHELF_HOME that shelf serve has; to let others publish, its owner runs shelf token create")
	}
	if noLogin {
		return fault.New(fault.Unauthorized, "%s needs a login", host).WithHint("run shelf login %s", host)
	}
	if !ok {
		return httpx.Explain(err, host)
	}

	said := reasonOf(answer)
	switch status := answer.StatusCode; {
	case status == http.StatusNotFound:
		return notFound(what)
	case status == http.StatusUnauthorized:
		return fault.New(fault.Unauthorized, "%s needs a login that is valid for %s: %s", host, what, said).
			WithHint("check the address, then run shelf login %s", host)
	case status == http.StatusForbidden:
		return fault.New(fault.Denied, "access to %s is denied: %s", what, said).
			WithHint("check the address, then run shelf login %s as someone with access", host)
	case status == http.StatusTooManyRequests:
		return fault.New(fault.RateLimited, "%s is limiting requests: %s", host, said).
			WithHint("try again later, or run shelf login %s for a higher limit", host)
	case status == http.StatusBadRequest && len(answer.Errors) == 0 && c.plainHTTP(host):
		return fault.New(fault.NeedsHTTPS, "%s refused a plain HTTP request, so it probably speaks HTTPS", host).
			WithHint("leave out --plain-http; for a loopback host or a private CA, pass --ca-file FILE")
	case status >= http.StatusInternalServerError:
		return fault.New(fault.RegistryFailed, "%s failed on %s: %d %s", host, what, status, said).WithHint("try again later")
	case refusesMediaType(answer):
		return fault.New(fault.Refused, "%s refused %s: %d %w", host, what, status, mediaTypeError(said))
	default:
		return fault.New(fault.Refused, "%s refused %s: %d %s", host, what, status, said)
	}
}
