package registry

import (
	"context"
	"io/fs"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// OCI has annotations for the repository and the commit, and none for these.
const (
	pathAnnotation    = "shelf.source.path"
	subjectAnnotation = "shelf.source.subject"
)

const (
	maxSubject  = 200
	shortCommit = 12
)

// Provenance is where a publisher says that a version came from. Any part may be missing.
type Provenance struct {
	Source  string `json:"source,omitempty"`  // the git repository's address
	Path    string `json:"path,omitempty"`    // the skill's folder there, slash-separated; "." is the top
	Commit  string `json:"commit,omitempty"`  // the last one that changed the skill
	Subject string `json:"subject,omitempty"` // of that commit
}

// Place names the repository and the folder, for a person.
func (p Provenance) Place() string {
	switch {
	case p.Path == "" || p.Path == ".":
		return p.Source
	case p.Source == "":
		return p.Path
	}
	return p.Source + ", in " + p.Path
}

// Change names the commit and its subject, for a person.
func (p Provenance) Change() string {
	return strings.TrimSpace(text.Head(p.Commit, shortCommit) + " " + p.Subject)
}

func (p Provenance) annotations() map[string]string {
	return map[string]string{
		ocispec.AnnotationSource:   p.Source,
		ocispec.AnnotationRevision: p.Commit,
		pathAnnotation:             p.Path,
		subjectAnnotation:          p.Subject,
	}
}

// readProvenance trusts nothing: any tool may have written the annotations.
func readProvenance(notes annotations) Provenance {
	p := Provenance{
		Source:  shortLine(address.Clean(notes.get(ocispec.AnnotationSource))),
		Commit:  shortLine(notes.get(ocispec.AnnotationRevision)),
		Subject: shortLine(notes.get(subjectAnnotation)),
	}

	path := notes.get(pathAnnotation)
	if fs.ValidPath(path) && !strings.Contains(path, `\`) && path == shortLine(path) {
		p.Path = path
	}
	return p
}

// shortLine makes a publisher's text safe to show.
func shortLine(s string) string { return text.Clip(text.Line(s), maxReason) }

// provenanceOf asks git the first time, so that an unchanged skill seldom has to.
func (r *run) provenanceOf(ctx context.Context, j *job) Provenance {
	if j.origin == nil {
		if r.opts.NoProvenance || r.isInstalledCopy(j) {
			return Provenance{}
		}
		j.origin = new(r.checkouts.Find(ctx, j.result.Dir, j.bundle.Files))
	}

	subject := text.Clip(text.Line(secret.Redact(j.origin.Subject)), maxSubject)
	return Provenance{Source: j.origin.Address, Path: j.origin.Path, Commit: j.origin.Commit, Subject: subject}
}

// isInstalledCopy reports whether the folder's repository only uses the skill, and so is not its source.
func (r *run) isInstalledCopy(j *job) bool {
	if r.opts.BaseOf == nil {
		return false
	}

	base, err := r.opts.BaseOf(j.result.Dir)
	return err == nil && base.Hash != ""
}
