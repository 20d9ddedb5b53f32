package complete

import (
	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/memory/recall"
)

func skillsIn(ix *index.Index, wanted func(index.Entry) bool) (offers []Offer) {
	if ix == nil {
		return nil
	}

	catalog, err := ix.Scan()
	if err != nil {
		return nil
	}

	for _, entry := range catalog.Skills {
		if wanted(entry) {
			offers = append(offers, Offer{Word: entry.Name, About: entry.Description})
		}
	}
	return offers
}

func skillsWhere(a *app.App, wanted func(index.Entry) bool) []Offer {
	ix, err := a.Index()
	if err != nil {
		return nil
	}
	return skillsIn(ix, wanted)
}

// Listed offers the skills that are in agents' listings.
func Listed(a *app.App, _ []string) []Offer {
	return skillsWhere(a, func(e index.Entry) bool { return !e.Shelved && e.Name != builtin.Name })
}

// Shelved offers the shelved skills.
func Shelved(a *app.App, _ []string) []Offer {
	return skillsWhere(a, func(e index.Entry) bool { return e.Shelved })
}

// Skills offers the skills on disk, and those that are locked but not installed.
func Skills(a *app.App, _ []string) []Offer {
	offers := skillsWhere(a, func(e index.Entry) bool { return e.Name != builtin.Name })
	project, err := a.Project()
	if err != nil {
		return nil
	}

	missing, _ := project.Missing()
	for _, name := range missing {
		offers = append(offers, Offer{Word: name, About: "not installed yet"})
	}

	sets, _ := project.Sets()
	for _, set := range sets {
		offers = append(offers, Offer{Word: set.Name, About: "a set"})
	}
	return offers
}

// Loadable offers every name that shelf load takes.
func Loadable(a *app.App, args []string) []Offer {
	offers := skillsWhere(a, func(index.Entry) bool { return true })
	for _, other := range append(indexesAbove(a), a.OwnIndex()) {
		offers = append(offers, skillsIn(other, func(e index.Entry) bool { return e.Shelved })...)
	}
	return append(offers, Recalled(a, args)...)
}

// indexesAbove opens the projects that this one is nested in. Completion reports no errors.
func indexesAbove(a *app.App) []*index.Index {
	project, err := a.Project()
	if err != nil {
		return nil
	}

	above, _ := project.Above()
	indexes := make([]*index.Index, len(above))
	for i, outer := range above {
		indexes[i], _ = index.Open(outer.Root())
	}
	return indexes
}

// Recalled offers memories and notes, each with the prefix of its kind.
func Recalled(a *app.App, args []string) []Offer {
	return AnyOf(prefixed(recall.Memory+":", Memories), prefixed(recall.Note+":", Notes))(a, args)
}

// SkillFiles lists the files of the skill that the first argument names.
func SkillFiles(a *app.App, args []string) []Offer {
	ix, err := a.Index()
	if err != nil {
		return nil
	}

	entry, err := a.FindSkill(ix, args[0])
	if err != nil {
		return nil
	}

	files, _ := entry.Files()
	return OneOf(files...)(a, args)
}

// Memories offers the names of the memories.
func Memories(a *app.App, _ []string) (offers []Offer) {
	store, err := a.Memories()
	if err != nil {
		return nil
	}

	for _, m := range store.Scan().Memories {
		offers = append(offers, Offer{Word: m.Name, About: m.Description})
	}
	return offers
}

// Notes offers the names of the task notes.
func Notes(a *app.App, _ []string) (offers []Offer) {
	book, err := a.Notes()
	if err != nil {
		return nil
	}

	all, _ := book.List()
	for _, note := range all {
		offers = append(offers, Offer{Word: note.Name, About: note.Summary()})
	}
	return offers
}
