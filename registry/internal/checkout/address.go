package checkout

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/secret"
)

// scpAddress is [USER@]HOST:PATH. A host of one letter would be a Windows drive.
var scpAddress = lazy.Regexp(`^(?:[^/]*@)?(\w[\w.-]+):([^:\\][^\\]*)$`)

// remoteAddress is that of origin, or else of the first remote.
func (r *repository) remoteAddress(ctx context.Context) string {
	listed, _ := r.git(ctx, "remote")
	remotes := strings.Fields(listed)
	if len(remotes) == 0 {
		return ""
	}

	name := remotes[max(slices.Index(remotes, "origin"), 0)]
	written, _ := r.git(ctx, "config", "--get-all", "remote."+name+".url")
	written, _, _ = strings.Cut(written, "\n") // any others are only pushed to

	// git's insteadOf may lead to a private mirror, so it only spells out a shorthand.
	if prefix, _, _ := strings.Cut(written, ":"); !strings.Contains(written, "://") && !strings.Contains(prefix, ".") {
		written, _ = r.git(ctx, "remote", "get-url", "--", name)
	}
	return PublicAddress(written)
}

// PublicAddress spells a remote without a user or credential, and where it can as
// the web address that GHCR links by. It is "" for a folder, and for what it cannot read.
func PublicAddress(remote string) string {
	if strings.Contains(remote, "://") {
		remote = address.Clean(remote)
	} else if groups := scpAddress().FindStringSubmatch(remote); groups != nil {
		remote = "ssh://" + groups[1] + "/" + strings.TrimPrefix(groups[2], "/")
	}

	parsed, err := url.Parse(remote)
	if err != nil || parsed.Host == "" || strings.Contains(parsed.Path, "@") {
		return ""
	}

	public := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: strings.TrimRight(parsed.Path, "/")}
	switch parsed.Scheme {
	case "http", "https", "git":
	case "ssh", "git+ssh":
		usualPort := parsed.Port() == "" || parsed.Port() == "22"
		if usualPort && strings.Contains(parsed.Hostname(), ".") {
			public.Scheme, public.Host = "https", parsed.Hostname()
		}
	default:
		return ""
	}

	if public.Scheme == "https" {
		public.Path = strings.TrimSuffix(public.Path, ".git")
	}

	spelled := public.String()
	if secret.Redact(spelled) != spelled {
		return ""
	}
	return spelled
}
