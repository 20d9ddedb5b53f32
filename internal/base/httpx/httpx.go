// Package httpx is the HTTP client for everything that shelf downloads or uploads.
//
// Start with [NewClient]. No request waits for ever: one that moves no byte for
// the idle limit fails, in its body too. A request that meets 408, 429, a passing
// 5xx or a cut connection is sent again, after the wait that Retry-After asks
// for. A 429 also slows all of the client's requests to that host. A redirect
// never leads from HTTPS to HTTP. A body that is cut short can be fetched again
// only by its reader: see [Retry] and [Get].
package httpx

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const (
	defaultIdle  = 30 * time.Second
	maxRedirects = 10
	maxCAFile    = 16 << 20
)

// Options adjust a client.
type Options struct {
	CAFile string // PEM certificates to trust beside the system's; by default SHELF_CA_FILE
	// Idle replaces the idle limit, for a server that thinks long before it answers.
	Idle time.Duration
	// KeepStatus leaves a 429 or a 5xx for the caller to wait out. Lost connections are still retried.
	KeepStatus bool
	// Wrap, if set, goes beneath retries and redirects, and so sees each attempt.
	Wrap func(http.RoundTripper) http.RoundTripper
}

// NewClient returns a client that is safe for concurrent use. It reads
// SHELF_HTTP_TIMEOUT, the idle limit, and the usual proxy variables.
func NewClient(opts Options) (*http.Client, error) {
	idle, err := IdleLimit()
	if err != nil {
		return nil, err
	}

	idle = cmp.Or(opts.Idle, idle)
	base := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 2 * idle}).DialContext,
		TLSHandshakeTimeout: 2 * idle, // a dial outlives the request that began it
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     90 * time.Second,
		// Digests cover the bytes as stored, also where they are labelled as gzip-encoded.
		DisableCompression: true,
	}

	if file := cmp.Or(opts.CAFile, os.Getenv("SHELF_CA_FILE")); file != "" {
		roots, err := trust(file)
		if err != nil {
			return nil, err
		}
		base.TLSClientConfig = &tls.Config{RootCAs: roots}
	}

	var attempt http.RoundTripper = base
	if opts.Wrap != nil {
		attempt = opts.Wrap(base)
	}
	return &http.Client{Transport: &retrying{next: watched{attempt, idle}, keepStatus: opts.KeepStatus}, CheckRedirect: checkRedirect}, nil
}

// IdleLimit is how long a transfer may move no byte.
func IdleLimit() (time.Duration, error) {
	value := os.Getenv("SHELF_HTTP_TIMEOUT")
	if value == "" {
		return defaultIdle, nil
	}

	idle, err := time.ParseDuration(value)
	if err != nil || idle <= 0 {
		return 0, fault.Usage("SHELF_HTTP_TIMEOUT is %q, which is not a length of time", value).WithHint("write it like 90s or 5m")
	}
	return idle, nil
}

func trust(file string) (*x509.CertPool, error) {
	data, err := fsx.ReadFile(file, maxCAFile)
	if err != nil {
		return nil, fault.New(fault.BadCAFile, "cannot read the CA file: %w", err).WithHint("check --ca-file and SHELF_CA_FILE")
	}

	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM([]byte(text.Decode(data))) {
		return nil, fault.New(fault.BadCAFile, "%s holds no PEM certificate", file).
			WithHint("if it is in DER form, convert it: openssl x509 -inform der -in %s -out ca.pem", text.ShellWord(file))
	}
	return roots, nil
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	if via[len(via)-1].URL.Scheme == "https" && req.URL.Scheme != "https" {
		return fault.New(fault.InsecureRedirect, "%s redirects from HTTPS to plain HTTP at %s", via[0].URL.Host, req.URL.Host)
	}
	if len(via) >= maxRedirects {
		return fault.New(fault.Network, "%s redirects more than %d times", via[0].URL.Host, maxRedirects)
	}
	return nil
}

// Loopback reports whether a host, with or without a port, is this machine.
func Loopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	addr, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || (err == nil && addr.IsLoopback())
}

// A StatusError is an answer other than 200 to [Get].
type StatusError struct {
	URL    string
	Status int
}

func (e *StatusError) Error() string {
	return e.URL + " answered: " + cmp.Or(http.StatusText(e.Status), "an unknown status")
}

// Get downloads at most limit bytes, starting again if the body is cut short.
func Get(ctx context.Context, client *http.Client, address string, limit int64) (data []byte, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}

	err = Retry(ctx, func() error {
		resp, err := client.Do(req)
		if err != nil {
			return err
		}
		defer resp.Body.Close()

		if resp.StatusCode != http.StatusOK {
			return &StatusError{URL: req.URL.Redacted(), Status: resp.StatusCode}
		}

		data, err = ReadAll(resp.Body, resp.ContentLength, limit, req.URL.Redacted())
		return err
	})

	return data, Explain(err, req.URL.Host)
}

// ReadAll reads a body that claims to be of a size, or -1, and refuses one past limit.
func ReadAll(body io.Reader, size, limit int64, what string) ([]byte, error) {
	const mostOnTrust = 1 << 20 // a claim alone must not take much memory

	if size <= limit {
		data := bytes.NewBuffer(make([]byte, 0, min(max(size, 0), mostOnTrust)+bytes.MinRead))
		read, err := data.ReadFrom(io.LimitReader(body, limit+1))
		if err != nil || read <= limit {
			return data.Bytes(), err
		}
	}
	return nil, fault.New(fault.Limit, "%s is larger than the limit of %s", what, fsx.Size(limit))
}

// Explain gives a failure to talk to host a cause and a hint. It returns other errors as they are.
func Explain(err error, host string) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if explained, ok := errors.AsType[*fault.Error](err); ok {
		return explained
	}

	if unverified, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		untrusted := fault.New(fault.UntrustedCertificate, "cannot trust the certificate of %s: %w", host, unverified.Err)
		if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
			return untrusted.WithHint("for a private CA, pass --ca-file FILE or set SHELF_CA_FILE")
		}
		return untrusted.WithHint("check the host's name and this machine's clock")
	}

	if errors.Is(err, http.ErrSchemeMismatch) {
		return fault.New(fault.PlainHTTP, "%s speaks plain HTTP, not HTTPS", host).WithHint("if you trust the network, pass --plain-http")
	}
	if errors.Is(err, errStalled) {
		return fault.New(fault.Timeout, "%s stopped answering", host).WithHint("try again, or allow it longer with SHELF_HTTP_TIMEOUT=5m")
	}
	if cut, ok := errors.AsType[*cutError](err); ok {
		return fault.New(fault.Network, "the download from %s was cut short: %w", host, cut.cause).WithHint("try again")
	}

	if failed, ok := errors.AsType[*url.Error](err); ok {
		hint := "check the address, your network and HTTPS_PROXY"
		if Loopback(host) {
			hint = "check the port, and that the server is running; shelf serve starts a registry"
		}
		return fault.New(fault.Network, "cannot reach %s: %w", host, failed.Err).WithHint("%s", hint)
	}
	return err
}
