package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/registry"
)

const (
	pageSize = 30
	maxQuery = 1000
)

// A listPage is one page of a search, of a namespace, or of all skills.
type listPage struct {
	frame
	Host               string
	Trail              []link
	Namespaces         []namespaceLink
	Skills             []catalog.Summary
	Total, Page, Pages int
	Previous, Next     string
	Reading            bool // the search could not look at every body
}

// A selection says which skills a list holds. The zero value takes all.
type selection struct {
	namespace, query string
	onlySets         bool
}

func (sel selection) title() string {
	switch {
	case sel.query != "":
		return "Results for “" + sel.query + "”"
	case sel.onlySets:
		return "Sets"
	}
	return cmp.Or(sel.namespace, "All skills")
}

func (sel selection) url(page int) string {
	values := url.Values{"q": {sel.query}, "page": {strconv.Itoa(page)}}
	if sel.namespace != "" {
		values.Set("in", sel.namespace)
	}
	if sel.onlySets {
		values.Set("only", "sets")
	}
	return "/?" + values.Encode()
}

func (s *site) list(w http.ResponseWriter, r *http.Request, namespace string) {
	asked := r.URL.Query()
	sel := selection{namespace: namespace, query: strings.TrimSpace(asked.Get("q")), onlySets: asked.Get("only") == "sets"}
	if len(sel.query) > maxQuery {
		renderError(w, r, http.StatusBadRequest, "That search is too long", "Try a few keywords.")
		return
	}

	number, _ := strconv.ParseInt(asked.Get("page"), 10, 24)
	page := listPage{frame: frame{Title: sel.title(), Query: sel.query}, Host: r.Host, Page: max(int(number), 1)}
	page.Skills, page.Total = s.lib.Search(sel.query, s.selects(r, sel), (page.Page-1)*pageSize, pageSize)
	page.Pages = max((page.Total+pageSize-1)/pageSize, 1)

	browsing := sel.query == "" && !sel.onlySets
	noSuchNamespace := browsing && namespace != "" && page.Total == 0
	noSets := sel.onlySets && sel.query == "" && page.Total == 0
	if noSuchNamespace || noSets || page.Page > page.Pages {
		fail(w, r, registry.ErrNotFound)
		return
	}

	if namespace != "" && browsing {
		page.Trail = s.trail(r, namespace)
		page.Namespaces = s.namespaceLinks(r, s.lib.Overview(namespace, s.canRead(r), 0))
	}
	if sel.query != "" {
		page.Reading = s.lib.Reading(s.selects(r, sel))
	}

	if page.Page > 1 {
		page.Previous = sel.url(page.Page - 1)
	}
	if page.Page < page.Pages {
		page.Next = sel.url(page.Page + 1)
	}

	render(w, r, http.StatusOK, "list", &page)
}

// selects narrows what the viewer may read to a selection.
func (s *site) selects(r *http.Request, sel selection) func(repository string) bool {
	canRead := s.canRead(r)
	prefix := strings.TrimPrefix(sel.namespace+"/", "/")

	return func(repository string) bool {
		if sel.onlySets {
			if summary, _ := s.lib.Summary(repository); !summary.Set {
				return false
			}
		}
		return strings.HasPrefix(repository, prefix) && canRead(repository)
	}
}
