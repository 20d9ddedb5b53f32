package contextcmd

import (
	"path/filepath"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

// printNoMatch suggests only the next steps that can find something here.
func printNoMatch(a *app.App, p *app.Page) {
	if hasSkills(a) {
		p.Line("No skill matches. Try other words, or see them all with: %s", a.Scoped("shelf index --all"))
	} else {
		p.Line("No skill matches: there are none here to search.")
	}

	if hasRegistry(a) {
		p.Line("To search the registry, add --remote.")
	}
	p.Line("To search a repository or a folder, add --in SOURCE, such as --in OWNER/REPO.")
}

func hasSkills(a *app.App) bool {
	ix, err := a.Index()
	if err != nil {
		return false
	}

	catalog, err := ix.Scan()
	return err == nil && len(catalog.Offered(true)) > 0
}

// hasRegistry asks no host: one that is configured is taken to have skills.
func hasRegistry(a *app.App) bool {
	location, err := a.RegistryLocation("")
	if err != nil {
		return false
	}
	if !filepath.IsAbs(location) {
		return true
	}

	names, err := ocilayout.Names(location)
	return err == nil && len(names) > 0
}
