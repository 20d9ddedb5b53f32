package registry

import (
	"context"
	"fmt"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Login says where a host's credentials are kept.
type Login struct {
	Host   string `json:"host"`
	Config string `json:"config"` // Docker's configuration file
	// Unencrypted is set where that file holds the password itself, for want of a credential helper.
	Unencrypted bool `json:"unencrypted"`
}

// hostOf returns the host of a registry's address, which may have a scheme and a path.
func hostOf(address string) (string, error) {
	for _, prefix := range []string{scheme, "https://", "http://"} {
		address = strings.TrimPrefix(address, prefix)
	}

	host, _, _ := strings.Cut(address, "/")
	host, _, err := splitNamespace(host)
	return host, err
}

// Login checks a password or token with the registry at address, and only then
// saves it in Docker's credential store.
func (c *Client) Login(ctx context.Context, address, username, password string) (*Login, error) {
	host, err := hostOf(address)
	if err != nil {
		return nil, err
	}
	if username == "" || password == "" || strings.Contains(username, ":") {
		return nil, fault.Usage("a login needs a user name without a colon, and a password or token").
			WithHint("shelf login %s --username NAME --password-stdin < FILE", host)
	}

	store, err := dockerStore(true)
	if err != nil {
		return nil, err
	}

	credential := auth.Credential{Username: username, Password: password}
	if err := c.verifyLogin(ctx, host, credential); err != nil {
		return nil, err
	}

	server := credentials.ServerAddressFromRegistry(host)
	if err := store.Put(ctx, server, credential); err != nil {
		return nil, storeError(fmt.Errorf("cannot save the login for %s: %w", host, err), store)
	}

	login := &Login{Host: host, Config: store.ConfigPath()}
	if file, err := credentials.NewFileStore(login.Config); err == nil {
		inFile, _ := file.Get(ctx, server)
		login.Unencrypted = inFile == credential
	}
	return login, nil
}

func (c *Client) verifyLogin(ctx context.Context, host string, credential auth.Credential) error {
	registry, err := c.registry(host)
	if err != nil {
		return err
	}

	shared, err := c.auth()
	if err != nil {
		return err
	}

	// This client has no token cache, so the password itself is checked.
	registry.Client = &auth.Client{Client: shared.Client, ClientID: shared.ClientID, Credential: auth.StaticCredential(host, credential)}
	err = c.explain(registry.Ping(ctx), host, "an OCI registry at "+host)
	if code := fault.CodeOf(err); code == fault.Unauthorized || code == fault.Denied {
		return fault.New(fault.Unauthorized, "%s does not accept that password for %s", host, credential.Username).
			WithHint("check both, then run shelf login %s --username %s", host, text.ShellWord(credential.Username))
	}
	return err
}

// Logout removes the credentials of the registry at address from Docker's store.
// It returns the host, and whether there were any.
func (c *Client) Logout(ctx context.Context, address string) (host string, removed bool, err error) {
	if host, err = hostOf(address); err != nil {
		return "", false, err
	}

	store, err := dockerStore(false)
	if err != nil {
		return "", false, err
	}

	server := credentials.ServerAddressFromRegistry(host)
	saved, err := store.Get(ctx, server)
	if err == nil && saved == auth.EmptyCredential {
		return host, false, nil
	}
	if err := store.Delete(ctx, server); err != nil { // also an entry that cannot be read
		return "", false, storeError(fmt.Errorf("cannot remove the login for %s: %w", host, err), store)
	}
	if left, _ := store.Get(ctx, server); left != auth.EmptyCredential {
		return "", false, storeError(fmt.Errorf("a login for %s remains, saved under another spelling of the host", host), store)
	}
	return host, true, nil
}
