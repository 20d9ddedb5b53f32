// Package registry keeps skills as OCI artifacts, in any OCI registry or in a folder.
//
// Start with [NewClient]. [Client.Repository] opens one skill's repository, to
// list its versions, read a [Release] without its body, or pull it.
// [Client.Publish] and [Client.PublishAll] write.
//
// Everything that is read is bounded in size and verified against its digest.
// The same files, name and version always give the same artifact, and a published
// version is never replaced. Credentials are Docker's.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/httpx"
	"github.com/shelf-skills/shelf/internal/ocilayout"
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
	opts Options
	auth func() (*auth.Client, error)
}

// NewClient returns a client, which reads nothing until it is used.
func NewClient(opts Options) *Client {
	opts.CAFile = cmp.Or(opts.CAFile, os.Getenv("SHELF_CA_FILE"))
	return &Client{opts: opts, auth: sync.OnceValues(func() (*auth.Client, error) {
		client, err := httpx.NewClient(httpx.Options{CAFile: opts.CAFile})
		if err != nil {
			return nil, err
		}
		return &auth.Client{Client: client, Cache: auth.NewCache(), ClientID: "shelf", Credential: savedCredentials()}, nil
	})}
}

func (c *Client) plainHTTP(host string) bool {
	return c.opts.PlainHTTP || c.opts.CAFile == "" && httpx.Loopback(host)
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
		return &Repository{location: location, store: folderStore{ocilayout.Layout(location)}}, nil
	}
	host, path, err := splitRepository(strings.TrimPrefix(location, scheme))
	if err != nil {
		return nil, err
	}
	return &Repository{location: host + "/" + path, store: remoteStore{client: c, host: host, path: path}}, nil
}

// Names lists, in order, the last segments of the repositories directly in
// host/namespace or in the folder registry at an absolute path.
func (c *Client) Names(ctx context.Context, namespace string) ([]string, error) {
	if filepath.IsAbs(namespace) {
		names, err := ocilayout.Names(namespace)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, notFound("the registry " + namespace)
		}
		return names, err
	}
	host, prefix, err := splitNamespace(namespace)
	if err != nil {
		return nil, err
	}
	registry, err := c.registry(host)
	if err != nil {
		return nil, err
	}
	if prefix != "" {
		prefix += "/"
	}
	repositories, err := listPages(ctx, "repositories", registry.Repositories)
	if err != nil {
		explained := c.explain(err, host, "the list of repositories")
		if code := fault.Code(explained); code == "not_found" || code == "denied" || code == "refused" {
			return nil, fault.New("no_catalog", "%s does not let you list its repositories", host).WithHint("name each skill in full: %s/%sNAME", host, prefix)
		} else if code == "unauthorized" {
			return nil, fault.New(code, "%s does not let you list its repositories", host).WithHint("run shelf login %s, or name each skill in full: %s/%sNAME", host, host, prefix)
		}
		return nil, explained
	}
	var names []string
	for _, repository := range repositories {
		if name, ok := strings.CutPrefix(repository, prefix); ok && plainSegment(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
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
		return nil, fault.New("credentials", "cannot read Docker's configuration: %w", err).WithHint("repair that file, or set DOCKER_CONFIG to another folder")
	}
	return store, nil
}

func storeError(err error, store *credentials.DynamicStore) error {
	return fault.New("credentials", "%w", err).WithHint("check auths, credsStore and credHelpers in %s", store.ConfigPath())
}
