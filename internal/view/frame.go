package view

import (
	"embed"
	"errors"
	"io/fs"
	"net/http"
	"path/filepath"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/page"
)

//go:embed assets templates
var embedded embed.FS

var kit = sync.OnceValue(func() *page.Kit { return page.New(embedded, nil) })

// A tab is one of the view's parts, named by its address.
type tab string

const (
	tabContext       tab = "/"
	tabConversations tab = "/conversations"
	tabMemories      tab = "/memories"
	tabProposals     tab = "/proposals"
)

// A frame is what surrounds every page, whose data embeds it.
type frame struct {
	Title   string
	Tab     tab
	Project string
	Base    string // begins every link and form action, as in {{$.Base}}/memories
}

func (s *site) frame(current tab, title string) frame {
	return frame{Title: title, Tab: current, Project: filepath.Base(s.root), Base: s.base}
}

func (s *site) render(w http.ResponseWriter, r *http.Request, status int, name string, data any) {
	kit().Render(w, r, status, name, data)
}

// redirect ends a form's request, at an escaped address such as "/memories".
func (s *site) redirect(w http.ResponseWriter, r *http.Request, address string) {
	http.Redirect(w, r, s.base+address, http.StatusSeeOther)
}

type errorPage struct {
	frame
	Advice string
	Hint   string
}

// fail shows an error as a command would print it, since the viewer owns the files.
func (s *site) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, title := http.StatusInternalServerError, "That did not work"
	if fault.Is(err, fault.NotFound) || errors.Is(err, fs.ErrNotExist) {
		status, title = http.StatusNotFound, "Not found"
	}

	s.render(w, r, status, "error", errorPage{s.frame("", title), err.Error(), fault.Hint(err)})
}

func (s *site) notFound(w http.ResponseWriter, r *http.Request) {
	s.render(w, r, http.StatusNotFound, "error", errorPage{frame: s.frame("", "Not found"), Advice: "There is no such page."})
}
