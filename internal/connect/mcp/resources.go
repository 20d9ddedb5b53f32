package mcp

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const (
	scheme    = "skill://"
	skillFile = "SKILL.md"
	markdown  = "text/markdown"
	pageSize  = 100
)

// uncached tells clients to ask again each time, since skills are edited.
var uncached = sdk.Cacheable{CacheScope: "private"}

func (s *server) addResources(host *sdk.Server) {
	host.AddResourceTemplate(&sdk.ResourceTemplate{Name: "skill-file", URITemplate: scheme + "{name}/{+path}"}, s.readResource)
	// The SDK lists only resources registered ahead of time, which would miss edits.
	host.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			list, ok := req.(*sdk.ListResourcesRequest)
			if !ok {
				return next(ctx, method, req)
			}
			if list.Params == nil {
				return s.listResources("")
			}
			return s.listResources(list.Params.Cursor)
		}
	})
}

func (s *server) listResources(cursor string) (sdk.Result, error) {
	entries, next, err := s.page(cursor)
	if err != nil {
		return nil, err
	}

	result := &sdk.ListResourcesResult{Cacheable: uncached, NextCursor: next, Resources: []*sdk.Resource{}}
	for _, entry := range entries {
		result.Resources = append(result.Resources, &sdk.Resource{
			URI: uriOf(entry, skillFile), Name: entry.Name, Description: text.Inert(entry.Description, 200), MIMEType: markdown,
		})
	}
	return result, nil
}

// page returns skills from the cursor on. The cursor is a skill's name, so it
// stays valid when skills are added or removed.
func (s *server) page(cursor string) (entries []index.Entry, next string, err error) {
	catalog, err := s.index.Scan()
	if err != nil {
		return nil, "", err
	}

	entries = slices.DeleteFunc(catalog.Offered(true), func(e index.Entry) bool { return e.Name < cursor })
	if len(entries) > pageSize {
		return entries[:pageSize], entries[pageSize].Name, nil
	}
	return entries, "", nil
}

func uriOf(entry index.Entry, file string) string {
	segments := append([]string{entry.Name}, strings.Split(file, "/")...)
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
	}
	return scheme + strings.Join(segments, "/")
}

func (s *server) locate(uri string) (entry index.Entry, file string, err error) {
	rest, ok := strings.CutPrefix(uri, scheme)
	rest, err = url.PathUnescape(rest)
	if err != nil || !ok {
		return entry, "", sdk.ResourceNotFoundError(uri)
	}

	name, file, _ := strings.Cut(rest, "/")
	if entry, err = s.index.Find(name); err != nil {
		return entry, "", sdk.ResourceNotFoundError(uri)
	}
	return entry, file, nil
}

func (s *server) readResource(_ context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	entry, file, err := s.locate(req.Params.URI)
	if err != nil {
		return nil, err
	}

	data, err := entry.ReadFile(file)
	if err != nil {
		return nil, sdk.ResourceNotFoundError(req.Params.URI)
	}

	content := &sdk.ResourceContents{URI: req.Params.URI, MIMEType: "application/octet-stream", Blob: data}
	if utf8.Valid(data) && linediff.IsText(data) {
		content.MIMEType, content.Text, content.Blob = "text/plain", string(data), nil
	}
	if path.Ext(file) == ".md" {
		content.MIMEType = markdown
	}
	return &sdk.ReadResourceResult{Cacheable: uncached, Contents: []*sdk.ResourceContents{content}}, nil
}
