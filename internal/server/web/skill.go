package web

import (
	"cmp"
	"context"
	"html/template"
	"io/fs"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

// viewSeparator comes between a repository and a view of it in a URL. No repository
// has "-" as a segment.
const viewSeparator = "/-/"

// A skillPage is any view of one version of a skill.
type skillPage struct {
	frame
	Repository, Reference, Tab string
	Versions                   []registry.Version
	Version, Newest            registry.Version
	Bundle                     *skill.Bundle
	Facts                      facts
	Document                   document
	From                       string // the version to compare with
	Changes                    []change
}

// facts are the details that every view of a skill shows in its sidebar.
type facts struct {
	Release          *registry.Release
	Hash             string
	Tokens           index.Tokens
	Powers           skill.Powers
	Dependencies     []dependency
	Dependants       []catalog.Summary
	Conversation     string
	ConversationHash string
	Signatures       []registry.Signature
	SignaturesFailed bool
	Evaluation       registry.Evaluation
}

type dependency struct{ Text, URL string }

// A document is one file: as HTML, as lines, or not at all if binary or too large.
type document struct {
	skill.File
	Frontmatter string
	HTML        template.HTML
	Lines       []diffLine
}

func skillURL(repository string) string {
	return (&url.URL{Path: "/skills/" + repository}).EscapedPath()
}

// URL addresses a view of the page's version, such as ("files", "SKILL.md").
func (p *skillPage) URL(view ...string) string { return p.At(p.Version.Version, view...) }

// At is URL for any version.
func (p *skillPage) At(version string, view ...string) string {
	target := p.Repository
	if len(view) > 0 {
		target += viewSeparator + path.Join(view...)
	}
	return skillURL(target) + "?version=" + url.QueryEscape(version)
}

// Before returns the version that precedes another, if any.
func (p *skillPage) Before(version string) string {
	if i := p.position(version); i+1 < len(p.Versions) {
		return p.Versions[i+1].Version
	}
	return ""
}

func (p *skillPage) position(version string) int {
	return slices.IndexFunc(p.Versions, func(v registry.Version) bool { return v.Version == version })
}

// Install is the command that installs the page's version.
func (p *skillPage) Install() string {
	if p.Version == p.Newest {
		return "shelf add " + text.ShellWord(p.Reference)
	}
	return "shelf add " + text.ShellWord(p.Reference+"@"+p.Version.Version)
}

func (s *site) skill(w http.ResponseWriter, r *http.Request) {
	repository, rest, _ := strings.Cut(r.PathValue("path"), viewSeparator)
	view, name, _ := strings.Cut(rest, "/")
	page, err := s.open(r, repository)
	if err == nil {
		switch {
		case rest == "":
			page.Tab, err = "overview", page.read(page.Bundle.Document, true)
		case rest == "files", rest == "versions":
			page.Tab = rest
		case rest == "diff":
			page.Tab, err = rest, s.compare(r.Context(), page, r.URL.Query().Get("from"))
		case view == "files":
			page.Tab, err = "file", page.read(name, !r.URL.Query().Has("source"))
		case view == "raw":
			err = page.download(w, name)
			if err == nil {
				return
			}
		default:
			err = registry.ErrNotFound
		}
	}

	if err == nil {
		page.Facts, err = s.loadFacts(r, page)
	}

	if err != nil {
		fail(w, r, err)
		return
	}

	render(w, r, http.StatusOK, "skill", page)
}

func (s *site) open(r *http.Request, repository string) (*skillPage, error) {
	if _, known := s.lib.Summary(repository); !known || !s.canRead(r)(repository) {
		return nil, registry.ErrNotFound
	}

	versions, err := s.lib.Skill(r.Context(), repository)
	if err != nil {
		return nil, err
	}

	page := &skillPage{
		frame: frame{Title: repository}, Repository: repository, Reference: r.Host + "/" + repository,
		Versions: versions, Newest: catalog.Newest(versions),
	}

	i := page.position(cmp.Or(r.URL.Query().Get("version"), page.Newest.Version))
	if i < 0 {
		return nil, registry.ErrNotFound
	}

	page.Version = versions[i]
	page.From = cmp.Or(page.Before(page.Version.Version), page.Version.Version)
	page.Bundle, err = s.lib.Bundle(r.Context(), repository, page.Version.Version)
	return page, err
}

func (s *site) compare(ctx context.Context, page *skillPage, from string) error {
	page.From = cmp.Or(from, page.From)
	if page.position(page.From) < 0 {
		return registry.ErrNotFound
	}

	before, err := s.lib.Bundle(ctx, page.Repository, page.From)
	if err != nil {
		return err
	}

	page.Changes = compareFiles(before.Files, page.Bundle.Files)
	return nil
}

func (s *site) loadFacts(r *http.Request, page *skillPage) (facts, error) {
	release, err := s.lib.Release(r.Context(), page.Repository, page.Version.Version)
	if err != nil {
		return facts{}, err
	}

	canRead, metadata := s.canRead(r), page.Bundle.Fields.Get("metadata").Items
	f := facts{
		Release: release, Hash: page.Bundle.Hash(), Tokens: release.Tokens, Powers: page.Bundle.Powers(),
		Dependants:   s.lib.Dependants(page.Repository, canRead),
		Conversation: metadata.Get("shelf.conversation").Text, ConversationHash: metadata.Get("shelf.conversation-hash").Text,
	}

	if f.Tokens == (index.Tokens{}) { // another tool published it
		f.Tokens = index.Measure(page.Bundle)
	}

	for _, required := range release.Requires {
		needed, repository := dependency{Text: required.String()}, path.Join(path.Dir(page.Repository), required.Name)
		if required.Reference != "" {
			repository = ""
			if local, ok := strings.CutPrefix(required.Reference, r.Host+"/"); ok {
				repository = local[:strings.IndexAny(local+"@", "@:")]
			}
		}

		if _, known := s.lib.Summary(repository); known && canRead(repository) {
			needed.URL = skillURL(repository)
		}

		f.Dependencies = append(f.Dependencies, needed)
	}

	f.Evaluation, err = s.lib.Evaluation(r.Context(), page.Repository, page.Version, f.Hash)
	if err != nil {
		return facts{}, err
	}

	if f.Signatures, err = s.lib.Signatures(r.Context(), page.Repository, release.Manifest); err != nil {
		slog.WarnContext(r.Context(), "signatures not read", "repository", page.Repository, "error", err)
		f.SignaturesFailed = true
	}
	return f, nil
}

func (p *skillPage) file(name string) (skill.File, error) {
	i, found := slices.BinarySearchFunc(p.Bundle.Files, name, func(f skill.File, name string) int { return strings.Compare(f.Path, name) })
	if !found {
		return skill.File{}, registry.ErrNotFound
	}
	return p.Bundle.Files[i], nil
}

// read prepares a file for showing, rendered if it is Markdown and that is asked for.
func (p *skillPage) read(name string, rendered bool) (err error) {
	doc := &p.Document
	doc.File, err = p.file(name)
	if err != nil || len(doc.Data) > maxShownBytes {
		return err
	}

	content := text.LF(text.Decode(doc.Data))
	if !linediff.IsText([]byte(content)) {
		return nil
	}

	if rendered && strings.EqualFold(path.Ext(name), ".md") {
		body := content
		if name == p.Bundle.Document {
			body, doc.Frontmatter = p.Bundle.Body, p.Bundle.Frontmatter
		}

		doc.HTML = renderMarkdown(body, func(relative string) string { return p.linkTo(path.Join(path.Dir(name), relative)) })
		if doc.HTML != "" {
			return nil
		}
	}

	if strings.Count(content, "\n") <= maxShownLines {
		for line := range strings.Lines(content) {
			doc.Lines = append(doc.Lines, diffLine{New: len(doc.Lines) + 1, Text: strings.TrimSuffix(line, "\n")})
		}
	}
	return nil
}

// linkTo addresses a file of the skill, or the list of files for another path within it.
func (p *skillPage) linkTo(name string) string {
	if !fs.ValidPath(name) {
		return ""
	}
	if _, err := p.file(name); err != nil {
		return p.URL("files")
	}
	return p.URL("files", name)
}

// download sends a file in a way that no browser displays.
func (p *skillPage) download(w http.ResponseWriter, name string) error {
	file, err := p.file(name)
	if err != nil {
		return err
	}

	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}))
	w.Header().Set("Content-Security-Policy", policy+"; sandbox")
	_, _ = w.Write(file.Data)
	return nil
}
