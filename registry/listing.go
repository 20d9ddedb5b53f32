package registry

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"

	oras "oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/internal/base/served"
)

const maxListingSize = 256 << 20

type listing = served.Listing[CatalogEntry]

// errListed ends oras's reading of tags, when a listing came instead.
var errListed = errors.New("the server sent a listing")

// tagsOrListing asks a catalog for its tags. shelf serve describes the whole namespace instead.
func (s remoteStore) tagsOrListing(ctx context.Context) (tags []string, whole *listing, err error) {
	err = s.do(ctx, "", func(repository oras.Repository) error {
		client := &listingClient{host: s.host}
		if opened, ok := repository.(*remote.Repository); ok {
			client.next, opened.Client = opened.Client, client
		}

		tags, err = listPages(ctx, "tags", repository.Tags)
		if errors.Is(err, errListed) {
			whole = &client.received
			return nil
		}
		return err
	})
	return tags, whole, err
}

// A listingClient asks for a listing with each request, and keeps the one that comes.
type listingClient struct {
	next     remote.Client
	host     string
	received listing
}

func (c *listingClient) Do(req *http.Request) (*http.Response, error) {
	req.Header.Set(served.ListingHeader, served.ListingType)
	resp, err := c.next.Do(req)
	if err != nil || resp.StatusCode != http.StatusOK || resp.Header.Get("Content-Type") != served.ListingType {
		return resp, err
	}
	defer resp.Body.Close()

	data, err := httpx.ReadAll(resp.Body, resp.ContentLength, maxListingSize, "the list of skills on "+c.host)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &c.received); err != nil {
		return nil, fault.New(fault.RegistryFailed, "%s sent a list of skills that cannot be read: %w", c.host, err).WithHint("try again later")
	}
	return nil, errListed
}

// contentsOf checks a listing's entries as it would a catalog's, since they come from a server.
func (c *Client) contentsOf(namespace string, whole *listing) (*contents, error) {
	names := slices.AppendSeq(whole.Others, maps.Keys(whole.Skills))
	found := &contents{names: slices.Compact(skillSegments(names, "")), known: map[string]CatalogEntry{}, allReadable: true}

	for _, name := range found.names {
		repository, err := c.repositoryOf(namespace, name)
		if err != nil {
			return nil, err
		}
		if entry, ok := parseEntry(whole.Skills[name].fields(), repository.location); ok {
			found.known[name] = entry
		}
	}
	return found, nil
}
