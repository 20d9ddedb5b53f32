package source

import (
	"context"

	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// The table of the kinds of source. Each is defined in its own kind_NAME.go.
// The order is that of [origin.Kinds].
func init() {
	register(&ociKind)
	register(&gitKind)
	register(&pathKind)
	register(&urlKind)
}

// A kind is all that is particular to one kind of source. Most kinds are trees
// of skills, and need only their traits and open.
type kind struct {
	origin.Traits

	// open reads the tree at a location. The track is empty unless the kind has refs or version tags.
	open func(*Sources, context.Context, origin.Source, origin.Track) (*Snapshot, error)
	// tagVersions is [Sources.TagVersions], for a kind with VersionTags.
	tagVersions func(*Sources, context.Context, origin.Source) ([]string, error)
	// canonical gives two spellings of one source the same form. It is optional.
	canonical func(*Sources, origin.Source) origin.Source
	// newReader takes the place of open, for a kind that is no tree.
	newReader func(*Sources) reader
}

// A reader gets skills out of a source. [treeReader] does so for every kind that has open.
type reader interface {
	offers(ctx context.Context, source origin.Source, track origin.Track) ([]string, error)
	release(ctx context.Context, source origin.Source, track origin.Track, version string) (*Release, error)
	fetch(ctx context.Context, source origin.Source, pin origin.Pin, name string) (*skill.Bundle, error)
	sibling(ctx context.Context, source origin.Source, track origin.Track, name string) (origin.Source, bool, error)
}

var kinds = map[origin.Kind]kind{}

func register(k *kind) {
	kinds[k.Kind] = *k
	origin.Register(&k.Traits)
}

func (s *Sources) readerFor(source origin.Source) reader {
	if newReader := kinds[source.Kind].newReader; newReader != nil {
		return newReader(s)
	}
	return treeReader{s}
}
