package cli

import (
	"runtime/debug"

	"github.com/shelf-skills/shelf/cmd/internal/app"
)

// version is set by the linker in a release, to the tag. Otherwise it is the
// one that Go records from the checkout or the module.
var version string

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "dev"
}

func printVersion(a *app.App) error {
	result := struct {
		Version string `json:"version"`
	}{buildVersion()}
	return a.Print(result, func(p *app.Page) { p.Line("shelf %s", result.Version) })
}
