// Package registry keeps skills as OCI artifacts, in any OCI registry or in a folder.
//
// Start with [NewClient]. [Client.Repository] opens one skill's repository, to
// list its versions, read a [Release] without its body, or pull it.
// [Client.Publish] and [Client.PublishAll] write, and [Client.Catalog] lists a namespace.
//
// Everything that is read is bounded in size and verified against its digest.
// The same files, name, version and [Provenance] give the same artifact, and a published
// version is never replaced. Credentials are Docker's.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/internal/base/ocilayout"
	"github.com/shelf-skills/shelf/internal/base/served"
)

// ErrNotFound is wrapped by the error for a repository, tag or digest that does not exist.
var ErrNotFound = errors.New("not found")

// Options say how to reach registries. Loopback hosts are reached by plain HTTP
// unless there is a CA file, and all others by HTTPS.
type Options struct {
	PlainHTTP bool   // use plain HTTP for every host
	CAFile    string // PEM certificates to trust beside the system's; by default SHELF_CA_FILE
}

// A Client reaches registries, sharing connections and tokens. It is safe for concurrent use.
type Client struct {
	opts   Options
	auth   func() (*auth.Client, error)
	served served.Hosts
}

// NewClient returns a client, which reads nothing until it is used.
func NewClient(opts Options) *Client {
	opts.CAFile = cmp.Or(opts.CAFile, os.Getenv("SHELF_CA_FILE"))

	c := &Client{opts: opts}
	c.auth = sync.OnceValues(func() (*auth.Client, error) {
		client, err := httpx.NewClient(httpx.Options{CAFile: opts.CAFile, Wrap: c.served.Transport})
		if err != nil {
			return nil, err
		}
		return &auth.Client{Client: client, Cache: auth.NewCache(), ClientID: "shelf", Credential: savedCredentials()}, nil
	})
	return c
}

func (c *Client) plainHTTP(host string) bool {
	return c.opts.PlainHTTP || (c.opts.CAFile == "" && httpx.Loopback(host))
}

func (c *Client) registry(host string) (*remote.Registry, error) {
	client, err := c.auth()
	if err != nil {
		return nil, err
	}

	registry, err := remote.NewRegistry(host)
	if err != nil {
		return nil, badReference(host, "it is not a host")
	}

	registry.Client, registry.PlainHTTP = client, c.plainHTTP(host)
	registry.SkipReferrersGC = true
	return registry, nil
}

// Repository opens host/namespace/name, or the absolute path of a repository in
// a folder registry. The repository need not exist.
func (c *Client) Repository(location string) (*Repository, error) {
	if filepath.IsAbs(location) {
		return folderRepository(location), nil
	}

	host, path, err := splitRepository(strings.TrimPrefix(location, scheme))
	if err != nil {
		return nil, err
	}
	return &Repository{location: host + "/" + path, store: remoteStore{client: c, host: host, path: path}}, nil
}

func folderRepository(dir string) *Repository {
	return &Repository{location: dir, store: folderStore{ocilayout.Layout(dir)}}
}

// savedCredentials reads Docker's store when a host first asks, and once a host,
// since a credential helper is a process.
func savedCredentials() auth.CredentialFunc {
	var mu sync.Mutex
	known := map[string]auth.Credential{}
	return func(ctx context.Context, host string) (auth.Credential, error) {
		mu.Lock()
		defer mu.Unlock()
		if credential, ok := known[host]; ok {
			return credential, nil
		}
		if _, err := os.UserHomeDir(); err != nil && os.Getenv("DOCKER_CONFIG") == "" {
			return auth.EmptyCredential, nil // an anonymous pull needs no home folder
		}

		store, err := dockerStore(false)
		if err != nil {
			return auth.EmptyCredential, err
		}

		credential, err := credentials.Credential(store)(ctx, host)
		if err != nil {
			return credential, storeError(fmt.Errorf("cannot read the login for %s: %w", host, err), store)
		}
		if credential != auth.EmptyCredential {
			known[host] = credential
		}
		return credential, nil
	}
}

func dockerStore(writing bool) (*credentials.DynamicStore, error) {
	store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{AllowPlaintextPut: writing, DetectDefaultNativeStore: writing})
	if err != nil {
		return nil, fault.New(fault.Credentials, "cannot read Docker's configuration: %w", err).
			WithHint("repair that file, or set DOCKER_CONFIG to another folder")
	}
	return store, nil
}

func storeError(err error, store *credentials.DynamicStore) error {
	return fault.New(fault.Credentials, "%w", err).WithHint("check auths, credsStore and credHelpers in %s", store.ConfigPath())
}
