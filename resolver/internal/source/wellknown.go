package source

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

const (
	indexSchema  = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
	indexFile    = "index.json"
	currentPlace = "/.well-known/agent-skills/"
	firstPlace   = "/.well-known/skills/" // of version 0.1
	maxIndexSize = 32 << 20
	typeDocument = "skill-md"
	typeArchive  = "archive"
)

type siteEntry struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Type        string   `json:"type"`
	URL         string   `json:"url"`
	Digest      string   `json:"digest"`
	Files       []string `json:"files"` // version 0.1 has these in place of the three above
}

// A site is a .well-known index as a tree, with each skill in the folder of its name.
type site struct {
	index   *url.URL
	digests bool // it is of version 0.2
	ofHost  bool // the address has a path, and the index was found only above it
	entries map[string]siteEntry
	get     func(link *url.URL, limit int64) ([]byte, error)
}

// indexPlaces lists where the index of an address may be, nearest first.
func indexPlaces(link *url.URL) []*url.URL {
	if strings.HasSuffix(link.Path, "/"+indexFile) {
		return []*url.URL{link}
	}

	at := func(name string) *url.URL { return link.ResolveReference(&url.URL{Path: name + indexFile}) }
	for _, place := range []string{currentPlace, firstPlace} {
		if before, _, ok := strings.Cut(link.Path+"/", place); ok {
			return []*url.URL{at(before + place)}
		}
	}

	var places []*url.URL
	for _, base := range slices.Compact([]string{strings.TrimSuffix(link.Path, "/"), ""}) {
		places = append(places, at(base+currentPlace), at(base+firstPlace))
	}
	return places
}

func (w web) openSite(ctx context.Context) (*site, error) {
	var tried []string
	for _, place := range indexPlaces(w.start) {
		data, final, err := w.get(ctx, place, maxIndexSize)
		document := strings.TrimSpace(text.Decode(data))

		if isAbsent(err) {
			tried = append(tried, err.Error())
			continue
		}
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(document, "<") { // a single-page site answers every address with its page
			tried = append(tried, redacted(place)+" is a web page")
			continue
		}

		opened, err := parseSite(document, final)
		if err != nil {
			return nil, err
		}

		opened.ofHost = !strings.HasPrefix(place.Path, w.start.Path)
		w.start = final
		opened.get = func(link *url.URL, limit int64) ([]byte, error) {
			data, _, err := w.get(ctx, link, limit)
			return data, err
		}
		return opened, nil
	}

	return nil, fault.New(fault.NotFound, "%s has no index of skills:\n%s", redacted(w.start), strings.Join(tried, "\n")).
		WithHint("an archive's URL ends in .zip, .skill or .tar.gz, and a git repository's starts with git+ or ends in .git")
}

// isAbsent reports whether a server has nothing at an address. Storage buckets say so with 403.
func isAbsent(err error) bool {
	answer, ok := errors.AsType[*httpx.StatusError](err)
	return ok && slices.Contains([]int{http.StatusNotFound, http.StatusGone, http.StatusForbidden}, answer.Status)
}

func parseSite(document string, link *url.URL) (*site, error) {
	var index struct {
		Schema string      `json:"$schema"`
		Skills []siteEntry `json:"skills"`
	}

	err := json.Unmarshal([]byte(document), &index)
	if index.Schema != "" && index.Schema != indexSchema { // its fields may have other shapes
		return nil, fault.New(fault.UnknownSchema, "%s is in the format %q, and shelf reads versions 0.1 and 0.2", redacted(link), index.Schema).
			WithHint("upgrade shelf, or add a skill by its archive's URL")
	}
	if err != nil {
		return nil, fault.New(fault.BadIndex, "%s is not an index of skills: %w", redacted(link), err)
	}

	s := &site{index: link, digests: index.Schema != "", entries: map[string]siteEntry{}}
	for _, entry := range index.Skills {
		_, seen := s.entries[entry.Name]
		knownType := !s.digests || entry.Type == typeDocument || entry.Type == typeArchive
		if knownType && !seen {
			s.entries[entry.Name] = entry
		}
	}
	return s, nil
}

// Skills downloads nothing.
func (s *site) Skills() []skill.Found {
	var found []skill.Found
	for _, name := range slices.Sorted(maps.Keys(s.entries)) {
		one := skill.Found{Skill: &skill.Skill{Name: name, Folder: name, Description: s.entries[name].Description}, Dir: name}
		if !skill.SafeName(name) {
			one.Err = fault.New(fault.BadIndex, "%q is not a skill's name", name).WithHint("pick the others with --skill NAME")
		}
		found = append(found, one)
	}
	return found
}

// Load downloads one skill.
func (s *site) Load(name string) (*skill.Bundle, error) {
	entry, ok := s.entries[name]
	switch {
	case !ok || !skill.SafeName(name):
		return nil, fault.New(fault.NotFound, "%s lists no skill %s", redacted(s.index), name).
			WithHint("it has %s", text.Some(slices.Sorted(maps.Keys(s.entries)), 30))
	case s.digests:
		return s.loadArtifact(entry)
	default:
		return s.loadFiles(entry)
	}
}

func (s *site) loadArtifact(entry siteEntry) (*skill.Bundle, error) {
	link, err := s.index.Parse(entry.URL)
	if err != nil || entry.URL == "" || !strings.HasPrefix(entry.Digest, "sha256:") {
		return nil, fault.New(fault.BadIndex, "%s gives %s no valid url and sha256 digest", redacted(s.index), entry.Name)
	}

	limit := int64(skill.MaxSize)
	if entry.Type == typeDocument {
		limit = skill.MaxDocumentSize
	}

	data, err := s.get(link, limit)
	if err != nil {
		return nil, err
	}
	if digest := fmt.Sprintf("sha256:%x", sha256.Sum256(data)); !strings.EqualFold(digest, entry.Digest) {
		return nil, fault.New(fault.DigestMismatch, "%s has the digest %s, but the index says %s", redacted(link), digest, entry.Digest).
			WithHint("the site may be in the middle of an update; try again, or tell its owner")
	}
	if entry.Type == typeDocument {
		return skill.NewBundle([]skill.File{{Path: skill.FileName, Data: data}}, entry.Name)
	}
	return skill.Unpack(data, entry.Name)
}

func (s *site) loadFiles(entry siteEntry) (*skill.Bundle, error) {
	names := slices.Compact(slices.Sorted(slices.Values(entry.Files)))
	if len(names) == 0 {
		return nil, fault.New(fault.BadIndex, "%s has no $schema, and lists no files for %s", redacted(s.index), entry.Name)
	}
	if len(names) > skill.MaxFiles {
		return nil, fault.New(fault.Limit, "%s has %d files, past the limit of %d", entry.Name, len(names), skill.MaxFiles)
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !fs.ValidPath(name) || strings.Contains(name, `\`) }); i >= 0 {
		return nil, fault.New(fault.UnsafePath, "%s lists the file %q, which is not inside %s", redacted(s.index), names[i], entry.Name)
	}

	names = slices.DeleteFunc(names, func(name string) bool { return slices.ContainsFunc(strings.Split(name, "/"), fsx.Litter) })
	files := make([]skill.File, len(names))
	var size atomic.Int64
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(4)
	for i, name := range names {
		group.Go(func() error {
			if err := failed.Err(); err != nil {
				return err
			}

			data, err := s.get(s.index.ResolveReference(&url.URL{Path: entry.Name + "/" + name}), skill.MaxSize)
			files[i] = skill.File{Path: name, Data: data}
			if size.Add(int64(len(data))) > skill.MaxSize {
				return fault.New(fault.Limit, "%s is larger than the limit of %s", entry.Name, fsx.Size(skill.MaxSize))
			}
			return err
		})
	}

	if err := group.Wait(); err != nil {
		return nil, err
	}
	return skill.NewBundle(files, entry.Name)
}
