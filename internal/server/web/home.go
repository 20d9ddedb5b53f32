package web

import (
	"net/http"

	"github.com/shelf-skills/shelf/internal/server/catalog"
)

// homeItems is how many sets, and how many changes, the home page shows.
const homeItems = 9

// A homePage is a newcomer's first look at what they may read.
type homePage struct {
	frame
	Host       string
	Overview   catalog.Overview
	Namespaces []namespaceLink
	Dated      bool // a replica knows no dates
}

type namespaceLink struct {
	catalog.Namespace
	URL string
}

func (s *site) home(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	if asked.Get("q") != "" || asked.Has("page") || asked.Has("in") || asked.Has("only") {
		s.list(w, r, asked.Get("in"))
		return
	}

	overview := s.lib.Overview("", s.canRead(r), homeItems)
	if overview.Total == 0 {
		s.list(w, r, "") // it says how to begin
		return
	}

	render(w, r, http.StatusOK, "home", &homePage{
		frame: frame{Title: "Skills"}, Host: r.Host, Overview: overview,
		Namespaces: s.namespaceLinks(r, overview), Dated: !overview.Latest[0].Published.Time.IsZero(),
	})
}

func (s *site) namespaceLinks(r *http.Request, overview catalog.Overview) []namespaceLink {
	var links []namespaceLink
	for _, namespace := range overview.Namespaces {
		links = append(links, namespaceLink{namespace, s.namespaceURL(r, namespace.Path)})
	}
	return links
}

// namespaceURL avoids the usual address where a skill of the same name has it.
func (s *site) namespaceURL(r *http.Request, namespace string) string {
	if _, taken := s.find(r, namespace); taken {
		return selection{namespace: namespace}.url(1)
	}
	return skillURL(namespace)
}
