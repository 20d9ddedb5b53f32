package installcmd

import (
	"strings"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/hidden"
	"github.com/shelf-skills/shelf/resolver"
)

type shownFile struct {
	Source   string   `json:"source"`
	Version  string   `json:"version"`
	File     string   `json:"file"`
	Text     string   `json:"text"`
	Warnings []string `json:"warnings"`
}

// showFile spells hidden characters out for a pipe too, since a pager hides them as well.
func showFile(a *app.App, info *resolver.Info, name string) error {
	file, err := info.File(name)
	if err != nil {
		return err
	}

	content, isText := hidden.RevealFile(file.Path, file.Data)
	if !isText {
		return fault.New(fault.Binary, "%s is not text (%s)", file.Path, fsx.Size(int64(len(file.Data))))
	}

	shown := shownFile{Source: info.Source, Version: info.Version, File: file.Path, Text: content, Warnings: info.Warnings}
	return a.Print(shown, func(p *app.Page) {
		p.Styled(app.Plain, content)
		if p.Terminal && !strings.HasSuffix(content, "\n") {
			p.Line("")
		}
	})
}
