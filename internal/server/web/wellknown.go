package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

const (
	discoverySchema  = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
	discoveryIndex   = "index.json"
	discoveryArchive = ".tar.gz"

	maxDiscoveryName        = 64
	maxDiscoveryDescription = 1024
	parallelExports         = 4
)

type discoveryDocument struct {
	Schema string           `json:"$schema,omitempty"`
	Skills []discoveryEntry `json:"skills"`
}

type discoveryEntry struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Type        string   `json:"type,omitempty"`
	URL         string   `json:"url,omitempty"`
	Digest      string   `json:"digest,omitempty"`
	Files       []string `json:"files,omitempty"` // version 0.1 has these in place of the three above
}

// discovery is the part of the library that one request may see.
type discovery struct {
	lib      *catalog.Library
	prefix   string // a namespace and a slash, or empty
	readable func(repository string) bool
}

// wellKnown serves [/NAMESPACE]/.well-known/agent-skills/ (version 0.2) and
// [/NAMESPACE]/.well-known/skills/ (version 0.1).
func wellKnown(lib *catalog.Library, canRead func(*http.Request) func(repository string) bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
		header.Set("Cache-Control", "private, no-cache")
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			header.Set("Allow", "GET, HEAD")
			http.Error(w, "this address can only be read", http.StatusMethodNotAllowed)
			return
		}

		namespace, rest, _ := strings.Cut(r.URL.Path, "/.well-known/")
		d := discovery{lib: lib, prefix: strings.TrimPrefix(namespace+"/", "/"), readable: canRead(r)}
		data, mediaType, err := d.find(r.Context(), rest)
		if errors.Is(err, registry.ErrNotFound) {
			http.NotFound(w, r)
			return
		} else if err != nil {
			slog.Error("cannot serve the skills index", "path", r.URL.Path, "error", err)
			http.Error(w, "the registry could not be read; try again later", http.StatusBadGateway)
			return
		}

		header.Set("Content-Type", mediaType)
		if mediaType != "application/json" {
			header.Set("Content-Disposition", "attachment")
		}

		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	})
}

func (d discovery) find(ctx context.Context, address string) (data []byte, mediaType string, err error) {
	switch place, name, _ := strings.Cut(address, "/"); {
	case place == "agent-skills" && name == discoveryIndex:
		data, err = d.index(ctx, discoverySchema)
		return data, "application/json", err
	case place == "skills" && name == discoveryIndex:
		data, err = d.index(ctx, "")
		return data, "application/json", err
	case place == "agent-skills":
		data, err = d.archive(ctx, name)
		return data, "application/gzip", err
	case place == "skills":
		data, err = d.file(ctx, name)
		return data, "text/plain; charset=utf-8", err
	}
	return nil, "", registry.ErrNotFound
}

// offered lists the skills that the index can describe.
func (d discovery) offered() []catalog.Summary {
	return slices.DeleteFunc(d.unambiguous(), func(s catalog.Summary) bool {
		return s.Set || s.Yanked || s.Description == "" || s.Name != path.Base(s.Repository) || !discoverable(s.Name)
	})
}

// unambiguous lists the skills by name. Where namespaces share a name, the skill directly
// in this one has it, or else none does: no team can take over another's name.
func (d discovery) unambiguous() []catalog.Summary {
	all, _ := d.lib.Search("", func(repository string) bool {
		return strings.HasPrefix(repository, d.prefix) && d.readable(repository)
	}, 0, math.MaxInt)
	holders := map[string]int{}
	for _, s := range all {
		holders[path.Base(s.Repository)]++
	}

	all = slices.DeleteFunc(all, func(s catalog.Summary) bool {
		name := path.Base(s.Repository)
		return holders[name] > 1 && s.Repository != d.prefix+name
	})

	slices.SortFunc(all, func(a, b catalog.Summary) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// discoverable reports whether the format allows a name that a registry does.
func discoverable(name string) bool {
	return len(name) <= maxDiscoveryName && !strings.ContainsAny(name, "._") && !strings.Contains(name, "--")
}

func (d discovery) index(ctx context.Context, schema string) ([]byte, error) {
	offered := d.offered()
	entries := make([]discoveryEntry, len(offered))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelExports)
	for i, s := range offered {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}

			export, err := d.lib.Export(ctx, s)
			if errors.Is(err, catalog.ErrUnusable) { // one broken skill must not take the index down
				return nil
			}

			description := []rune(s.Description)
			entry := discoveryEntry{Name: s.Name, Description: string(description[:min(len(description), maxDiscoveryDescription)])}
			if schema == "" {
				entry.Files = export.Files
			} else {
				// The version is in the address, so a publish cannot spoil an index that was just read.
				entry.Type, entry.Digest = "archive", export.Digest
				entry.URL = strings.TrimPrefix(s.Repository, d.prefix) + "/" + s.Version + discoveryArchive
			}

			entries[i] = entry
			return err
		})
	}

	if err := group.Wait(); err != nil {
		return nil, err
	}
	return json.Marshal(discoveryDocument{schema, slices.DeleteFunc(entries, func(e discoveryEntry) bool { return e.Name == "" })})
}

func (d discovery) archive(ctx context.Context, address string) ([]byte, error) {
	version, ok := strings.CutSuffix(path.Base(address), discoveryArchive)
	repository := d.prefix + path.Dir(address)
	if !ok || !d.readable(repository) {
		return nil, registry.ErrNotFound
	}
	return d.lib.Archive(ctx, repository, version)
}

func (d discovery) file(ctx context.Context, address string) ([]byte, error) {
	name, filePath, _ := strings.Cut(address, "/")
	offered := d.offered()
	i := slices.IndexFunc(offered, func(s catalog.Summary) bool { return s.Name == name })
	if i < 0 {
		return nil, registry.ErrNotFound
	}

	bundle, err := d.lib.Bundle(ctx, offered[i].Repository, offered[i].Version)
	if err != nil {
		return nil, err
	}

	i = slices.IndexFunc(bundle.Files, func(file skill.File) bool { return file.Path == filePath })
	if i < 0 {
		return nil, registry.ErrNotFound
	}
	return bundle.Files[i].Data, nil
}
