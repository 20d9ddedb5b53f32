package resolver

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// File returns one of the described skill's Files. "SKILL.md" finds the skill's
// document however that is spelled. It fails where Info lists several Skills.
func (i *Info) File(name string) (skill.File, error) {
	if i.bundle == nil {
		names := make([]string, len(i.Skills))
		for n, choice := range i.Skills {
			names[n] = choice.Name
		}

		return skill.File{}, fault.Usage("%s holds %s: %s", i.Source, text.Count(len(names), "skill"), text.Some(names, 30)).
			WithHint("choose one with --skill NAME")
	}

	wanted := path.Clean(filepath.ToSlash(name))
	if wanted == skill.FileName {
		wanted = i.bundle.Document
	}

	at := slices.IndexFunc(i.bundle.Files, func(file skill.File) bool { return file.Path == wanted })
	if at < 0 {
		hint := text.Suggest(wanted, i.Files, "it has "+text.Some(i.Files, 30))
		return skill.File{}, fault.New(fault.NotFound, "%s has no file %s", i.Folder, name).WithHint("%s", hint)
	}
	return i.bundle.Files[at], nil
}
