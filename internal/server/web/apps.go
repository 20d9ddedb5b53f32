package web

import (
	"bytes"
	"mime"
	"net/http"
	"path"
	"time"

	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/internal/base/page"
	"github.com/shelf-skills/shelf/internal/server/pack"
	"github.com/shelf-skills/shelf/registry"
)

// A pluginGuide says how to install a skill from within Claude Code.
type pluginGuide struct {
	Marketplace, Address, Plugin string
}

// UploadProblems lists why Claude's apps may refuse the page's version.
func (p *skillPage) UploadProblems() []string { return pack.UploadProblems(p.Bundle) }

// pluginGuide returns nil where Claude Code would not install the page's version.
func (s *site) pluginGuide(r *http.Request, p *skillPage) *pluginGuide {
	summary, _ := s.lib.Summary(p.Repository)
	isOffered := !summary.Yanked && summary.Version == p.Version.Version

	// In its own namespace's marketplace, no other skill can contest the name.
	market := s.marketplaceOf(r, path.Dir(p.Repository))
	if !isOffered || httpx.Loopback(market.host) {
		return nil
	}
	return &pluginGuide{Marketplace: market.name(), Address: market.fileAddress(marketplaceFile), Plugin: path.Base(p.Repository)}
}

// downloadZip sends the file that shelf pack writes.
func (p *skillPage) downloadZip(w http.ResponseWriter, r *http.Request) error {
	if p.Bundle.IsSet() || p.Version.Recalled {
		return registry.ErrNotFound
	}

	data, err := pack.Skill(p.Bundle)
	if err != nil {
		return err
	}

	w.Header().Set("Content-Type", "application/zip")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": p.Bundle.Folder + ".zip"}))
	w.Header().Set("Content-Security-Policy", page.Policy+"; sandbox")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	return nil
}
