package install

import (
	"bytes"
	"context"
	"fmt"

	"github.com/shelf-skills/shelf/skill"
)

// fetch sets j.bundle to the wanted version. A job calls it only when it needs
// the content, so a skill that is already in place is never downloaded.
func (j *job) fetch(ctx context.Context) (err error) {
	if j.bundle != nil {
		return nil
	}

	j.bundle, err = j.downloadWanted(ctx, j.room)
	if err != nil {
		return fmt.Errorf("%s: %w", j.name, err)
	}

	if j.want.Linked != "" && j.Mode == Apply { // to tell edits of the copy from its source's
		return j.Cache.Put(j.bundle.Hash(), j.bundle)
	}
	return nil
}

// fetchBase returns the version that an edited copy started as. It returns nil
// if that cannot be had, and the copy then just counts as edited.
func (j *job) fetchBase(ctx context.Context, hash string) *skill.Bundle {
	bundle := j.Cache.Get(hash, j.name)
	if j.Mode == Look {
		return bundle
	}

	if bundle == nil && j.old.Hash == hash {
		bundle, _ = j.downloadOld(ctx)
	}
	if bundle == nil && j.want.Hash == hash {
		bundle, _ = j.downloadWanted(ctx, new(bytes.Buffer))
	}
	return bundle
}

func (j *job) downloadWanted(ctx context.Context, room *bytes.Buffer) (*skill.Bundle, error) {
	if j.want.Document != nil {
		return DocumentBundle(j.name, j.want.Document)
	}

	bundle, findings, err := j.Downloader.Get(ctx, j.name, room)
	if err == nil {
		j.Download = findings
	}
	return bundle, err
}

func (j *job) downloadOld(ctx context.Context) (*skill.Bundle, error) {
	if j.old.Document != nil {
		return DocumentBundle(j.name, j.old.Document)
	}
	return j.Downloader.GetOld(ctx, j.name)
}

// DocumentBundle returns a skill that has only a SKILL.md.
func DocumentBundle(name string, document []byte) (*skill.Bundle, error) {
	return skill.NewBundle([]skill.File{{Path: skill.FileName, Data: document}}, name)
}
