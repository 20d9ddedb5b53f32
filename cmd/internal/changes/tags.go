package changes

import (
	"fmt"
	"strings"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// Lags reports whether the default branch differs from a tag, or may.
func Lags(tag resolver.Tag) bool {
	return len(tag.New)+len(tag.Changed)+len(tag.Deleted) > 0 || tag.Error != ""
}

// PrintTag says which tag of a repository is followed, and what its default branch has beyond it.
func PrintTag(a *app.App, p *app.Page, tag resolver.Tag) {
	p.Line("Following the tag %s of %s", text.Line(tag.Name), text.Line(tag.Source))
	if tag.Error != "" {
		p.Line("  Its default branch could not be compared: %s", text.Line(tag.Error))
		return
	}
	if !Lags(tag) {
		return
	}

	var parts []string
	if len(tag.New) > 0 {
		parts = append(parts, fmt.Sprintf("has %s that the tag lacks (%s)", text.Count(len(tag.New), "skill"), text.Some(tag.New, 10)))
	}
	if len(tag.Changed) > 0 {
		parts = append(parts, "has changes to "+text.Some(tag.Changed, 10))
	}
	if len(tag.Deleted) > 0 {
		parts = append(parts, "lacks "+text.Some(tag.Deleted, 10))
	}

	p.Line("  Its default branch %s", text.Line(strings.Join(parts, "; ")))
	p.Line("  %s", a.Scoped("To follow that branch: shelf add "+text.ShellWord(tag.Source+"#HEAD")+" --skill NAME"))
}
