package git

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A remote is a repository, with the protocols and settings that git may use for it.
type remote struct {
	url       string // for messages
	whole     string // for git, with any credential
	rewritten string // by insteadOf, which may add a credential
	protocols string
	settings  []string
	idle      time.Duration
}

func (c *Client) remote(ctx context.Context, location string) (*remote, error) {
	idle, err := httpx.IdleLimit()
	if err != nil {
		return nil, err
	}

	// The user's insteadOf rules decide where git really goes.
	rewritten, err := c.run(ctx, call{args: []string{"ls-remote", "--get-url", "--", location}})
	if err != nil {
		return nil, err
	}

	r := &remote{url: address.Clean(location), whole: location, idle: idle, settings: []string{"http.lowSpeedLimit=1", fmt.Sprintf("http.lowSpeedTime=%.0f", math.Ceil(idle.Seconds()))}}
	r.rewritten = strings.TrimSpace(rewritten)
	protocols := []string{"https", "ssh", "file"}
	target, err := url.Parse(r.rewritten)
	if err == nil && target.Scheme == "http" && httpx.Loopback(target.Host) {
		// Plain http is allowed only on loopback. A redirect could leave it, so none is followed.
		protocols = append(protocols, "http")
		r.settings = append(r.settings, "http.followRedirects=false")
	}
	if own, set := os.LookupEnv("GIT_ALLOW_PROTOCOL"); set {
		protocols = slices.DeleteFunc(protocols, func(name string) bool { return !slices.Contains(strings.Split(own, ":"), name) })
	}

	r.protocols = strings.Join(protocols, ":")
	return r, nil
}

func (r *remote) stalled() error {
	return fault.New(fault.Timeout, "%s stopped answering", r.url).WithHint("try again, or allow it longer with SHELF_HTTP_TIMEOUT=5m")
}

// explain gives a failure of git a cause and a hint.
func (r *remote) explain(err error) error {
	failed, ok := errors.AsType[*failure](err)
	if !ok {
		return err
	}

	err = address.MaskError(err, r.whole, r.rewritten)
	try := "git ls-remote " + text.ShellWord(r.url)
	switch {
	case failed.mentions("too slow"):
		return r.stalled()
	case failed.mentions("transport '"):
		return fault.New(fault.Refused, "%s is refused: %w", r.url, err).
			WithHint("only https, ssh, file and loopback http are used; check insteadOf in your git settings, and GIT_ALLOW_PROTOCOL")
	case failed.mentions("couldn't find remote ref head"):
		return fault.New(fault.NotFound, "%s is empty, or has no default branch", r.url).WithHint("name a branch with #BRANCH")
	case failed.mentions("couldn't find remote ref"):
		return fault.New(fault.NotFound, "%s: %w", r.url, err).WithHint("list its refs with: %s", try)
	case failed.mentions("could not read username", "could not read password", "authentication failed", "permission denied (", "error: 403"):
		return fault.New(fault.Unauthorized, "%s does not exist, or needs credentials: %w", r.url, err).
			WithHint("check the spelling; if it is private, sign in so that this works: %s", try)
	case failed.mentions("host key verification failed"):
		return fault.New(fault.Git, "cannot fetch %s: %w", r.url, err).WithHint("ssh does not trust this host's key; check the key on a terminal with: %s", try)
	case failed.mentions("certificate verification failed", "ssl certificate problem"):
		return fault.New(fault.Git, "cannot fetch %s: %w", r.url, err).WithHint("if the server has a private CA, set git's http.sslCAInfo so that this works: %s", try)
	case failed.mentions("' not found", "repository not found", "does not appear to be a git repository", "is this a git repository"):
		return fault.New(fault.NotFound, "there is no git repository at %s", r.url).WithHint("check the spelling, and your access with: %s", try)
	}

	return fault.New(fault.Git, "cannot fetch %s: %w", r.url, err).WithHint("check the address and your network with: %s", try)
}

// A Ref is a branch or a tag.
type Ref struct {
	Name string // in full, like refs/tags/v1.0.0
	ID   string // of its commit; "" if not known
}

// Refs lists a repository's branches and tags.
func (c *Client) Refs(ctx context.Context, location string) ([]Ref, error) {
	r, err := c.remote(ctx, location)
	if err != nil {
		return nil, err
	}

	refs, err := c.refs(ctx, r)
	return refs, r.explain(err)
}

func (c *Client) refs(ctx context.Context, r *remote) ([]Ref, error) {
	listing, err := c.run(ctx, call{remote: r, args: []string{"ls-remote", "--heads", "--tags", "--", r.whole}})
	var refs []Ref
	for line := range strings.Lines(listing) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		name, peeled := strings.CutSuffix(name, "^{}")
		last := len(refs) - 1
		if peeled && last >= 0 && refs[last].Name == name {
			refs[last].ID = id
		} else if IsID(id) {
			refs = append(refs, Ref{name, id})
		}
	}
	return refs, err
}

// Fetch gets the commit that a ref is at now or, if it has no Name, the one
// whose id starts with its ID. It takes no history unless it must.
func (c *Client) Fetch(ctx context.Context, location string, want Ref) (*Commit, error) {
	r, err := c.remote(ctx, location)
	if err != nil {
		return nil, err
	}

	commit, err := c.download(ctx, r, want, len(want.ID) == sha256Length)
	if failed, ok := errors.AsType[*failure](err); ok && failed.mentions("server sha256") {
		commit, err = c.download(ctx, r, want, true)
	}
	return commit, r.explain(err)
}

func (c *Client) download(ctx context.Context, r *remote, want Ref, sha256 bool) (*Commit, error) {
	repository, err := c.create(ctx, sha256)
	if err != nil {
		return nil, err
	}

	d := download{c, r, repository}
	revision := tip
	if want.Name != "" {
		err = d.shallow(ctx, want.Name)
	} else {
		revision, err = want.ID, d.commit(ctx, want.ID)
	}

	if err != nil {
		return nil, err
	}

	id, err := c.run(ctx, call{repository: repository, args: []string{"rev-parse", "--verify", revision + "^{commit}"}})
	if _, failed := errors.AsType[*failure](err); failed {
		return nil, fault.New(fault.NotFound, "%s has no branch, tag or single commit %s", r.url, want.Name+want.ID).
			WithHint("check the ref; if a locked commit was rewritten away, lock what is there now: shelf update")
	} else if err != nil {
		return nil, err
	}
	return c.open(ctx, repository, strings.TrimSpace(id))
}

// tip is where a shallow fetch leaves its commit.
const tip = "refs/shelf/tip"

// A download fills one repository from one remote.
type download struct {
	*Client
	from *remote
	into string
}

func (d download) fetch(ctx context.Context, depth []string, refspecs ...string) error {
	args := slices.Concat([]string{"fetch", "--progress", "--no-tags", "--no-recurse-submodules"}, depth, []string{"--", d.from.whole}, refspecs)
	_, err := d.run(ctx, call{repository: d.into, remote: d.from, args: args})
	return err
}

func (d download) shallow(ctx context.Context, name string) error {
	err := d.fetch(ctx, []string{"--depth=1"}, "+"+name+":"+tip)
	if failed, ok := errors.AsType[*failure](err); ok && failed.mentions("does not support shallow") {
		return d.fetch(ctx, nil, "+"+name+":"+tip)
	}
	return err
}

// commit asks for an id. Not every server allows that, so it then asks for a
// ref that is at the commit, and at last for everything.
func (d download) commit(ctx context.Context, id string) error {
	if IsID(id) {
		err := d.shallow(ctx, id)
		if _, refused := errors.AsType[*failure](err); !refused {
			return err
		}
	}

	refs, err := d.refs(ctx, d.from)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(refs, func(ref Ref) bool { return strings.HasPrefix(ref.ID, id) }); i >= 0 {
		return d.shallow(ctx, refs[i].Name)
	}
	return d.fetch(ctx, []string{"--update-shallow"}, "+refs/heads/*:refs/shelf/heads/*", "+refs/tags/*:refs/shelf/tags/*")
}
