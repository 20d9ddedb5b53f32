package source

import (
	"context"
	"errors"

	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// errChanged says that a source no longer holds the content that was locked.
var errChanged = errors.New("it has changed since it was locked")

// VerifyOnDisk reads a locked folder or archive as an install with an empty cache
// would, and fails where that would. It writes nothing, and skips other sources.
func (s *Sources) VerifyOnDisk(ctx context.Context, source origin.Source, pin origin.Pin) error {
	if !source.Traits().OnDisk || pin.Hash == "" {
		return nil
	}

	bundle, err := s.readerFor(source).fetch(ctx, source, pin, "")
	if err != nil {
		return err
	}
	if bundle.Hash() != pin.Hash {
		return errChanged
	}
	return nil
}
