package trust

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/base/diskcache"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// A Rule is a glob of the manifest, with its keys read.
type Rule struct {
	Glob string
	From string // as in [Table]
	Keys []*registry.PublicKey
}

// Verify fails unless one of the rule's keys signed exactly what entry locks. It
// asks no registry about what it has verified before, and with record set it
// adds to that memory.
func Verify(ctx context.Context, from *source.Sources, rule Rule, entry lock.Entry, record bool) error {
	if slices.ContainsFunc(rule.Keys, func(key *registry.PublicKey) bool { return remembered(receipt(from, key, entry), record) }) {
		return nil
	}

	what := strings.TrimSpace(entry.Source.String() + " " + entry.Version)
	if from.OutOfReach(entry.Source) {
		return fault.New(fault.Offline, "the signature of %s has not been verified on this machine", what).WithHint("run shelf install once with the network")
	}

	repository, err := from.Repository(entry.Source)
	if err != nil {
		return err
	}

	signatures, err := repository.Signatures(ctx, entry.Manifest)
	if err != nil {
		return fmt.Errorf("reading the signatures of %s: %w", what, err)
	}
	if len(signatures) == 0 {
		return fault.New(fault.Unsigned, "%s is not signed, and [trust] requires that for %s, in %s", what, rule.Glob, rule.From).
			WithHint("ask its publisher to sign it with shelf publish --key, or choose a signed version")
	}

	signer := slices.IndexFunc(rule.Keys, func(key *registry.PublicKey) bool {
		return slices.ContainsFunc(signatures, func(s registry.Signature) bool { return s.Verify(key) })
	})
	if signer < 0 {
		return fault.New(fault.Untrusted, "%s is signed, but by no key that [trust] lists for %s, in %s", what, rule.Glob, rule.From).
			WithHint("if its publisher has a new key, get it from them and add it under [trust] in %s", rule.From)
	}

	why, err := mismatch(ctx, repository, entry)
	if err != nil {
		return err
	} else if why != "" {
		return fault.New(fault.SignatureMismatch, "%s is not what was signed: %s", what, why).
			WithHint("the registry or %s may have been tampered with; check the lock's history, and tell the publisher", lock.FileName)
	}

	if record {
		_ = receipt(from, rule.Keys[signer], entry).Write(nil) // it can be verified again
	}
	return nil
}

// mismatch says how entry differs from its manifest, since only that is signed.
func mismatch(ctx context.Context, repository *registry.Repository, entry lock.Entry) (string, error) {
	signed, err := repository.Release(ctx, entry.Manifest)
	if err != nil {
		return "", err
	}

	names := []string{signed.Name}
	if signed.Hash == "" { // another tool wrote it, so its archive has to tell
		bundle, err := repository.Pull(ctx, signed.Layer, signed.Name)
		if err != nil {
			return "", err
		}
		if bundle.Name == "" {
			return "the signed skill has no name", nil
		}

		signed.Hash, names = bundle.Hash(), append(names, bundle.Folder)
		if declared, err := semver.NewVersion(bundle.Version); err == nil {
			signed.Version = cmp.Or(signed.Version, declared.String())
		}
		if entry.Version == "" { // it is followed by a tag such as latest
			signed.Version = ""
		}
	}

	for _, name := range names {
		if registry.RepositoryName(name) != registry.RepositoryName(entry.Base()) {
			return "the signature is for the skill " + name, nil
		}
	}

	tagged, notVersion := semver.StrictNewVersion(strings.TrimPrefix(entry.Ref, "v"))
	switch {
	case signed.Version != entry.Version, notVersion == nil && tagged.String() != signed.Version:
		return "the signature is for version " + cmp.Or(signed.Version, "(none)"), nil
	case strings.HasPrefix(entry.Ref, "sha256:") && entry.Ref != entry.Manifest:
		return "the signature is for the manifest " + entry.Manifest, nil
	case signed.Layer != entry.Layer:
		return "the signature is for the archive " + signed.Layer, nil
	case signed.Hash != entry.Hash:
		return "the signature is for the content hash " + signed.Hash, nil
	}

	return "", nil
}

// receipt is an empty cache entry whose name covers all that was checked.
func receipt(from *source.Sources, key *registry.PublicKey, entry lock.Entry) diskcache.Entry {
	checked := []string{key.Hint(), from.Address(entry.Location), entry.Ref, entry.Version, entry.Manifest, entry.Layer, entry.Hash}
	return diskcache.At(from.Dirs.Cache, "verified-v1", diskcache.Key(fmt.Sprintf("%q", checked)))
}

// remembered reports whether the receipt exists. With renew set, it also keeps it from being pruned.
func remembered(receipt diskcache.Entry, renew bool) bool {
	if renew {
		return receipt.Use()
	}
	return receipt.Exists()
}
