package resolver

import (
	"fmt"
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/install"
)

// LostEdits says, in a sentence each, which edits an earlier call found to be
// gone, as after git clean, and where their backups are. The next change to the
// project reports them among its warnings, and then they are forgotten.
func (p *Project) LostEdits() []string {
	var sentences []string
	for _, lost := range install.LostEdits(p.dirs.Project(p.root)) {
		sentences = append(sentences, lost.String())
	}
	return sentences
}

// editNotes tells what a plan found of edits and of damage.
func editNotes(plan *install.Plan) []string {
	var notes []string
	outcomes := plan.Outcomes()
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		outcome := outcomes[name]
		if len(outcome.Repaired) > 0 {
			notes = append(notes, fmt.Sprintf("%s: restoring what was empty or cut short, as after a power cut: %s", name, text.Some(outcome.Repaired, 10)))
		}

		for _, path := range outcome.Apart {
			notes = append(notes, fmt.Sprintf("%s does not get your other edits of %s, since its own conflict with them; to resolve them by hand: shelf install --merge", path, name))
		}
	}

	if plan.BackupErr != nil {
		notes = append(notes, plan.BackupErr.Error())
	}
	if !plan.TrackEdits {
		return notes
	}

	lost, err := install.TakeLostEdits(plan.Data)
	for _, edit := range lost {
		notes = append(notes, edit.String())
	}

	if err != nil {
		notes = append(notes, "cannot record which edits are gone: "+err.Error())
	}
	return notes
}
