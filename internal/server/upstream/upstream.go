// Package upstream reaches the registry that a replica stands in front of.
//
// Start with [Open]. Requests carry the operator's login for that one host, from
// Docker's store, and never anything that a visitor sent.
package upstream

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"

	oras "oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/registry"
)

const maxRepositories = 200_000

// A Registry is a host, or one namespace of it. Repositories keep their whole names.
type Registry struct {
	Host, Namespace string
	PlainHTTP       bool
	client          *auth.Client
}

// Open reads [oci://]host[/namespace], and makes no request.
func Open(location string, network registry.Options) (*Registry, error) {
	host, namespace, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(location, "oci://"), "/"), "/")
	if (oras.Reference{Registry: host, Repository: cmp.Or(namespace, "any")}).Validate() != nil || strings.HasPrefix(host, ".") {
		return nil, fault.Usage("%q is not a registry's address", location).WithHint("write HOST or HOST/NAMESPACE, such as registry.example.com/acme")
	}

	caFile := cmp.Or(network.CAFile, os.Getenv("SHELF_CA_FILE"))
	client, err := httpx.NewClient(httpx.Options{CAFile: caFile})
	if err != nil {
		return nil, err
	}

	r := &Registry{Host: host, Namespace: namespace, PlainHTTP: network.PlainHTTP || (caFile == "" && httpx.Loopback(host))}
	r.client = &auth.Client{Client: client, Cache: auth.NewCache(), ClientID: "shelf", Credential: login}
	return r, nil
}

func login(ctx context.Context, host string) (auth.Credential, error) {
	if _, err := os.UserHomeDir(); err != nil && os.Getenv("DOCKER_CONFIG") == "" {
		return auth.EmptyCredential, nil // a container may have no home folder
	}

	store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return auth.EmptyCredential, err
	}
	return credentials.Credential(store)(ctx, host)
}

// Holds reports whether a repository is in the namespace, at any depth.
func (r *Registry) Holds(repository string) bool {
	return r.Namespace == "" || strings.HasPrefix(repository, r.Namespace+"/")
}

// RoundTrip sends a request with the operator's login.
func (r *Registry) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.client.Do(request)

	// The error goes to the log, and a registry may have redirected to a signed address.
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = address.MaskError(err, failed.URL)
	}
	return response, err
}

// Refused tells whether the registry turned a request down, as opposed to failing.
func Refused(err error) bool {
	if answer, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return answer.StatusCode < http.StatusInternalServerError && answer.StatusCode != http.StatusTooManyRequests
	}
	return errors.Is(err, auth.ErrBasicCredentialNotFound)
}

// Repositories lists those in the namespace. Hosted registries refuse to.
func (r *Registry) Repositories(ctx context.Context) ([]string, error) {
	host, err := remote.NewRegistry(r.Host)
	if err != nil {
		return nil, err
	}

	host.Client, host.PlainHTTP = r.client, r.PlainHTTP
	var held []string
	seen := 0
	err = host.Repositories(ctx, "", func(page []string) error {
		seen += max(1, len(page))
		if seen > maxRepositories {
			return fault.New(fault.Limit, "%s lists more than the limit of %d repositories", r.Host, maxRepositories)
		}

		for _, repository := range page {
			if r.Holds(repository) {
				held = append(held, repository)
			}
		}
		return nil
	})

	return held, err
}
