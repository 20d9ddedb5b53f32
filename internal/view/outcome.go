package view

import (
	"net/http"
	"net/url"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// An outcome tells what a form did. It travels in the address of the page that
// follows, so that reloading that page does nothing twice.
type outcome struct {
	Done     string
	Command  string // what to run next
	Warnings []string
}

func outcomeOf(r *http.Request) outcome {
	query := r.URL.Query()
	return outcome{Done: query.Get("done"), Command: query.Get("command"), Warnings: query["warning"]}
}

// finish answers a form that did its work, by sending the browser to path.
func (s *site) finish(w http.ResponseWriter, r *http.Request, path string, result outcome) {
	query := url.Values{"done": {result.Done}, "warning": result.Warnings}
	if result.Command != "" {
		query.Set("command", result.Command)
	}
	s.redirect(w, r, path+"?"+query.Encode())
}

// A rejection tells why a form did nothing.
type rejection struct{ Reason, Advice string }

func rejectionOf(err error) *rejection { return &rejection{err.Error(), fault.Hint(err)} }
