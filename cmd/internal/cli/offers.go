package cli

import (
	"strconv"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/learn/dream"
	"github.com/shelf-skills/shelf/internal/memory/recall"
	"github.com/shelf-skills/shelf/internal/server/token"
)

func skillsIn(ix *index.Index, wanted func(index.Entry) bool) (offers []offer) {
	if ix == nil {
		return nil
	}

	catalog, err := ix.Scan()
	if err != nil {
		return nil
	}

	for _, entry := range catalog.Skills {
		if wanted(entry) {
			offers = append(offers, offer{entry.Name, entry.Description})
		}
	}
	return offers
}

func (a *app) skillsWhere(wanted func(index.Entry) bool) []offer {
	ix, err := a.index()
	if err != nil {
		return nil
	}
	return skillsIn(ix, wanted)
}

func (a *app) offerListed([]string) []offer {
	return a.skillsWhere(func(e index.Entry) bool { return !e.Shelved && e.Name != builtin.Name })
}

func (a *app) offerShelved([]string) []offer {
	return a.skillsWhere(func(e index.Entry) bool { return e.Shelved })
}

// offerSkills adds to the skills on disk those that are only locked so far.
func (a *app) offerSkills([]string) []offer {
	offers := a.skillsWhere(func(e index.Entry) bool { return e.Name != builtin.Name })
	project, err := a.project()
	if err != nil {
		return nil
	}

	missing, _ := project.Missing()
	for _, name := range missing {
		offers = append(offers, offer{name, "not installed yet"})
	}
	return offers
}

func (a *app) offerLoadable(args []string) []offer {
	offers := a.skillsWhere(func(index.Entry) bool { return true })
	offers = append(offers, skillsIn(a.ownIndex(), func(e index.Entry) bool { return e.Shelved })...)
	return append(offers, a.offerRecalled(args)...)
}

func (a *app) offerRecalled(args []string) []offer {
	return anyOf(prefixed(recall.Memory+":", a.offerMemories), prefixed(recall.Note+":", a.offerNotes))(args)
}

// offerSkillFiles lists the files of the skill that the first argument names.
func (a *app) offerSkillFiles(args []string) []offer {
	ix, err := a.index()
	if err != nil {
		return nil
	}

	entry, err := a.findSkill(ix, args[0])
	if err != nil {
		return nil
	}

	files, _ := entry.Files()
	return oneOf(files...)(args)
}

func (a *app) offerMemories([]string) (offers []offer) {
	store, err := a.memories()
	if err != nil {
		return nil
	}

	for _, m := range store.Scan().Memories {
		offers = append(offers, offer{m.Name, m.Description})
	}
	return offers
}

func (a *app) offerNotes([]string) (offers []offer) {
	book, err := a.notes()
	if err != nil {
		return nil
	}

	all, _ := book.List()
	for _, note := range all {
		offers = append(offers, offer{note.Name, note.Summary()})
	}
	return offers
}

// offerGuarded lists what has a history.
func (a *app) offerGuarded(args []string) []offer {
	return anyOf(a.offerMemories, a.offerNotes, a.offerListed, a.offerShelved)(args)
}

// offerVersions lists the history of what the first argument names.
func (a *app) offerVersions(args []string) (offers []offer) {
	if len(args) == 0 {
		return nil
	}

	store, path, err := a.guardedTarget(args[0])
	if err != nil {
		return nil
	}

	versions, _ := store.History(path)
	for _, v := range versions {
		offers = append(offers, offer{strconv.Itoa(v.Number), v.Time.Local().Format(minuteFormat) + " " + v.Reason})
	}
	return offers
}

func (a *app) offerProposals([]string) (offers []offer) {
	root, dirs, err := a.folders()
	if err != nil {
		return nil
	}

	pending, _ := dream.OpenQueue(root, dirs).Pending()
	for _, proposal := range pending {
		offers = append(offers, offer{proposal.ID, proposal.Summary})
	}
	return offers
}

func offerAgents([]string) (offers []offer) {
	for _, known := range agent.All() {
		offers = append(offers, offer{known.ID, known.Name})
	}
	return offers
}

func offerTokens(dirFlag string) (offers []offer) {
	folder, err := servedFolder(dirFlag)
	if err != nil {
		return nil
	}

	tokens, _ := token.Open(folder).List()
	for _, t := range tokens {
		offers = append(offers, offer{word: t.Name})
	}
	return offers
}
