package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/opencontainers/go-digest"
)

// ErrUnusable is wrapped by the error for a skill whose archive is missing, damaged or unsafe.
var ErrUnusable = errors.New("unusable")

// An Export describes a skill's archive for installers that do not speak OCI.
type Export struct {
	Digest string // of what [Library.Archive] returns
	Files  []string
}

func (s Summary) bundleID() bundleID { return bundleID{s.Repository, s.layer, s.Name} }

// Export downloads a skill the first time that it is asked about.
func (l *Library) Export(ctx context.Context, s Summary) (Export, error) {
	known, _ := l.exports.Load(s.bundleID())
	if export, ok := known.(Export); ok {
		return export, nil
	}

	bundle, err := l.pull(ctx, s.bundleID()) // an index of everything would flush the cache
	if isTransient(err) {
		return Export{}, err
	} else if err != nil {
		return Export{}, fmt.Errorf("%s is %w: %w", s.Repository, ErrUnusable, err)
	}

	archive, err := bundle.Pack("")
	if err != nil {
		return Export{}, err
	}

	export := Export{Digest: digest.FromBytes(archive).String()}
	for _, file := range bundle.Files {
		export.Files = append(export.Files, file.Path)
	}

	l.exports.Store(s.bundleID(), export)
	return export, nil
}

// Archive packs one version as a tar.gz with SKILL.md at its top.
func (l *Library) Archive(ctx context.Context, repository, version string) ([]byte, error) {
	bundle, err := l.Bundle(ctx, repository, version)
	if err != nil {
		return nil, err
	}
	return bundle.Pack("")
}
