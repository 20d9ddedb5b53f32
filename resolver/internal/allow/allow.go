// Package allow decides which sources an allow list covers.
//
// Start with [New]. A server's address is compared as host/path, so the spellings
// of one repository are alike, and a path on disk with its links resolved.
// An address that two programs could read differently matches nothing.
package allow

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// everything is the one glob that covers both servers and the disk.
const everything = "**"

// A List is the globs of one allow key.
type List struct {
	servers, folders []string
	abs              func(location string) string
}

// New reads globs that are [Valid]. globAbs makes a glob's folder absolute, and sourceAbs a source's.
func New(globs []string, globAbs, sourceAbs func(location string) string) *List {
	list := &List{abs: sourceAbs}
	for _, glob := range globs {
		if glob == everything {
			list.folders = append(list.folders, glob)
		}

		folder, onDisk := diskPath(glob)
		if onDisk {
			list.folders = append(list.folders, folderPattern(folder, globAbs))
		} else {
			list.servers = append(list.servers, splitAddress(glob).pattern())
		}
	}
	return list
}

// Valid reports whether a glob could match any source.
func Valid(glob string) bool {
	if !doublestar.ValidatePattern(glob) {
		return false
	}
	if _, onDisk := diskPath(glob); onDisk {
		return true
	}

	a := splitAddress(glob)
	namesHost := a.scheme != "" || origin.IsHost(a.host) || strings.ContainsAny(a.host, "*{")
	return namesHost && a.host != "" && !strings.ContainsAny(a.host+a.path, "@# ")
}

// Covers reports whether a glob matches source, or a folder above it.
// A repository or an archive is covered whole or not at all.
func (l *List) Covers(source origin.Source) bool {
	place, patterns := l.locate(source)
	return slices.ContainsFunc(patterns, func(pattern string) bool { return under(pattern, place) })
}

// Reaches reports whether a glob could match some skill in a registry's namespace.
func (l *List) Reaches(namespace origin.Source) bool {
	place, patterns := l.locate(namespace)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return under(pattern, place) || doublestar.MatchUnvalidated(path.Dir(strings.TrimSuffix(pattern, "/**")), place)
	})
}

// locate spells a source for comparing, and returns the patterns that could match it.
func (l *List) locate(source origin.Source) (place string, patterns []string) {
	folder, onDisk := Folder(source, l.abs)
	if !onDisk {
		folder, onDisk = fileURLFolder(source.Location)
	}
	if onDisk {
		return strings.TrimSuffix(filepath.ToSlash(folder), ".git"), l.folders
	}

	a := splitAddress(source.Location)
	if source.Traits().Registry { // a colon never starts a path here
		a = address{}
		a.host, a.path, _ = strings.Cut(source.Location, "/")
	}
	if !a.unambiguous() || origin.IsPath(source.Location) {
		return "", nil
	}
	return a.place(), l.servers
}

// Folder is where a folder, an archive or a folder registry's skill really is.
// ok is false for any other source.
func Folder(source origin.Source, abs func(location string) string) (folder string, ok bool) {
	traits := source.Traits()
	inFolderRegistry := traits.Registry && source.Host() == ""
	if !traits.OnDisk && !inFolderRegistry {
		return "", false
	}

	folder = abs(source.Location)
	if source.IsFolder() {
		folder = filepath.Join(folder, filepath.FromSlash(source.Dir))
	}

	folder, err := fsx.Resolve(folder)
	return folder, err == nil
}

func under(pattern, place string) bool {
	return doublestar.MatchUnvalidated(pattern, place) || doublestar.MatchUnvalidated(pattern+"/**", place)
}

// folderPattern makes a glob of folders absolute, and resolves the links above its first wildcard.
func folderPattern(glob string, abs func(string) string) string {
	base, pattern := doublestar.SplitPattern(strings.TrimRight(glob, "/") + "/**")
	base = abs(base)
	if resolved, err := fsx.Resolve(base); err == nil {
		base = resolved
	}

	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
	return withoutGit(path.Join(literal.Replace(filepath.ToSlash(base)), pattern))
}
