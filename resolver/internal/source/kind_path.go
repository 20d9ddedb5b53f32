package source

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// pathKind is a folder or an archive on this machine.
var pathKind = kind{
	Traits: origin.Traits{
		Kind:           origin.Path,
		Explicit:       origin.IsPath,
		Parse:          parsePath,
		OnDisk:         true,
		ReadLocation:   readPath,
		WriteLocation:  writePath,
		IncompleteHint: pathIncompleteHint,
	},
	open:      (*Sources).pathSnapshot,
	canonical: (*Sources).canonicalPath,
}

func parsePath(spelled string) (origin.Typed, error) {
	return origin.Typed{Source: origin.Source{Kind: origin.Path, Location: origin.CleanPath(spelled)}}, nil
}

func readPath(written string) string {
	if os.PathSeparator == '/' { // the file may have been written on Windows
		written = strings.ReplaceAll(written, `\`, "/")
	}
	return origin.CleanPath(written)
}

func writePath(location string) string {
	if strings.HasPrefix(location, "./~") { // without ./ it would mean the home folder
		return location
	}
	return strings.TrimPrefix(location, "./")
}

func pathIncompleteHint(source origin.Source) string {
	if !source.IsFolder() {
		return ""
	}
	return "fetch that in the skill's repository, or name it in the skill's .skillignore"
}

func (s *Sources) canonicalPath(source origin.Source) origin.Source {
	return origin.Source{Kind: source.Kind, Location: filepath.Join(s.Abs(source.Location), source.Dir)}
}

func (s *Sources) pathSnapshot(_ context.Context, source origin.Source, _ origin.Track) (*Snapshot, error) {
	opened, err := openPath(s.Abs(source.Location))
	return &Snapshot{tree: opened}, err
}

func openPath(name string) (*skill.Tree, error) {
	if !origin.IsArchive(name) {
		return skill.OpenDir(name)
	}

	data, err := fsx.ReadFile(name, skill.MaxSize)
	if err != nil {
		return nil, err
	}

	tree, err := skill.OpenArchive(data, archiveName(filepath.Base(name)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Base(name), err)
	}
	return tree, nil
}
