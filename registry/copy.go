package registry

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/ocilayout"
	"github.com/shelf-skills/shelf/registry/internal/checkout"
	"github.com/shelf-skills/shelf/skill"
)

// A Locked is one exact version of a skill, for [Client.Copy]. It is either
// in a registry, and has From, or it is not, and has Bundle.
type Locked struct {
	Name    string // what the copy's repository is named after
	Version string // may be empty
	Hash    string

	From     *Repository
	Manifest string // its digest in From
	Tag      string // the tag that it is followed by, if any

	Bundle     *skill.Bundle
	Provenance Provenance // a Source on this machine is left out, and so is a credential
}

// ContentTag is the tag under which [Client.Copy] keeps what a lock names by a
// digest or a content hash alone.
func ContentTag(hash string) string { return "content-" + strings.TrimPrefix(hash, "sha256:") }

// Copy puts a locked version in another registry. An artifact is copied byte for
// byte, so it keeps its digest, provenance and signatures, and its yanks follow it.
// Copying again brings only what is new. Of opts, it reads Registry and DryRun.
func (c *Client) Copy(ctx context.Context, locked Locked, opts PublishOptions) (*Publication, error) {
	to, err := c.repositoryOf(opts.Registry, locked.Name)
	if err != nil {
		return nil, err
	}

	result := &Publication{Name: locked.Name, Version: locked.Version, Hash: locked.Hash, Repository: to.location, Status: Unchanged}
	job := &copyJob{Locked: locked, to: to, dryRun: opts.DryRun, result: result}
	if remote, ok := to.store.(remoteStore); ok && !opts.DryRun {
		ctx = remote.asWriter(ctx)
	}

	if locked.From != nil {
		err = job.copyArtifact(ctx)
	} else {
		err = job.packBundle(ctx)
	}
	if err != nil {
		return nil, err
	}

	if !opts.DryRun && result.Version != "" {
		if err := to.updateCatalog(ctx, nil); err != nil {
			job.warn("%s", to.catalogWarning(err))
		}
	}
	return result, nil
}

// A copyJob is one call of [Client.Copy].
type copyJob struct {
	Locked
	to     *Repository
	dryRun bool
	result *Publication
}

func (j *copyJob) warn(format string, args ...any) {
	j.result.Warnings = append(j.result.Warnings, fmt.Sprintf(format, args...))
}

// digestAt returns what a tag names in the copy, or "" if the tag is free.
func (j *copyJob) digestAt(ctx context.Context, tag string) (string, error) {
	_, id, err := j.to.document(ctx, tag)
	if j.isAbsent(ctx, err) {
		return "", nil
	}
	return id.String(), err
}

// isAbsent reports whether err says that the copy has no such thing yet.
func (j *copyJob) isAbsent(ctx context.Context, err error) bool {
	return errors.Is(err, ErrNotFound) || (j.dryRun && j.to.mayBeNew(ctx, err))
}

func (j *copyJob) copyArtifact(ctx context.Context) error {
	j.result.Digest = j.Manifest
	if j.From.location == j.to.location {
		return fault.Usage("%s is where it is locked from, so there is nothing to copy", j.to.location).
			WithHint("name another registry with --registry; unset SHELF_MIRROR to copy from the source")
	}

	release, err := j.From.Release(ctx, j.Manifest)
	if err != nil {
		return err
	}
	if release.Hash != "" && release.Hash != j.Hash {
		return fault.New(fault.HashMismatch, "%s has the content hash %s, not the locked %s", j.From.location, release.Hash, j.Hash).
			WithHint("check the lock's history")
	}

	tags, err := j.missingTags(ctx)
	if err != nil {
		return err
	}

	for _, tag := range tags {
		j.result.Status = Published
		if err := j.copyManifest(ctx, j.Manifest, tag); err != nil {
			return err
		}
	}

	if err := j.copyReferrers(ctx); err != nil {
		return fmt.Errorf("copying its signatures: %w", err)
	}
	return j.copyNotes(ctx)
}

// missingTags lists the tags that the artifact still needs in the copy. No tag is
// ever moved: where its own are taken, it is kept under a [ContentTag].
func (j *copyJob) missingTags(ctx context.Context) ([]string, error) {
	var wanted []string
	if versionOf(j.Version) != nil {
		wanted = append(wanted, j.Version)
	}
	if validTag(j.Tag) && j.Tag != j.Version {
		wanted = append(wanted, j.Tag)
	}

	var missing []string
	tagged := false
	for _, tag := range append(wanted, ContentTag(j.Manifest)) {
		if tagged && tag == ContentTag(j.Manifest) {
			break
		}

		current, err := j.digestAt(ctx, tag)
		switch {
		case err != nil:
			return nil, err
		case current == "":
			missing, tagged = append(missing, tag), true
		case current == j.Manifest:
			tagged = true
		case tag == j.Version:
			if err := j.refuseOtherContent(ctx); err != nil {
				return nil, err
			}
		}
	}
	return missing, nil
}

// refuseOtherContent fails if the copy has this version with other files.
func (j *copyJob) refuseOtherContent(ctx context.Context) error {
	same, err := j.to.releaseWith(ctx, j.Version, j.Name, j.Hash)
	if err != nil || same != nil {
		return err
	}
	return fault.New(fault.VersionExists, "%s already has %s with other content, and a version never changes", j.to.location, j.Version).
		WithHint("copy to a namespace of its own with --registry")
}

// packBundle makes an artifact of a skill from git, the web or a folder. Its lock
// knows only its content hash, so that is its tag. It also gets its version, if free.
func (j *copyJob) packBundle(ctx context.Context) error {
	if err := refuseSecrets(j.Bundle, filepath.FromSlash(j.Name)); err != nil {
		return err
	}

	j.result.Version = firstVersion
	if version, err := parseVersion(j.Version); err == nil {
		j.result.Version = version.String()
	}

	var err error
	j.result.Digest, err = j.digestAt(ctx, ContentTag(j.Hash))
	if err != nil || j.result.Digest != "" {
		return err
	}

	j.result.Status = Published
	j.Provenance.Source = checkout.PublicAddress(j.Provenance.Source)
	built, err := newArtifact(j.Bundle, j.result.Version, j.Provenance)
	if err != nil {
		return err
	}

	return writeAccepted(built.manifest, func(manifest blob) error {
		j.result.Digest = manifest.Digest.String()
		if j.dryRun {
			return nil
		}

		blobs := []blob{built.layer, built.config}
		_, err := j.to.store.push(ctx, blobs, manifest, j.result.Version)
		if errors.Is(err, ocilayout.ErrTagTaken) {
			j.warn("%s has another %s, so this copy serves only SHELF_MIRROR", j.to.location, j.result.Version)
		} else if err != nil {
			return err
		}

		// This tag comes last, since it marks the copy as done.
		_, err = j.to.store.push(ctx, blobs, manifest, ContentTag(j.Hash))
		return err
	})
}
