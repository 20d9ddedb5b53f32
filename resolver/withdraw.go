package resolver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// withdrawWait is how long another shelf may keep a recalled skill from being taken out.
const withdrawWait = 3 * time.Second

// A Recall is a locked version that its publisher withdrew as harmful.
type Recall struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Reason  string `json:"reason"`
	Removed bool   `json:"removed"`          // this call took it out of the agents' folders
	Backup  string `json:"backup,omitempty"` // where its edits were saved
	Set     bool   `json:"set,omitempty"`    // it is a set, whose members stay in place
}

// Withdraw asks registries which locked versions are recalled, and takes those out of
// the agents' folders, after backing up any edits. The manifest and the lock stay.
// A registry that is silent for two seconds is passed over. The recalls are returned
// even with an error, which then means that they may still be in place.
func (p *Project) Withdraw(ctx context.Context) ([]Recall, error) {
	if !fsx.Exists(filepath.Join(p.config, lock.FileName)) {
		return nil, nil
	}

	wait, cancel := context.WithTimeout(ctx, restoreWait)
	defer cancel()
	s, err := p.begin(wait, access{readOnly: true})
	if err != nil {
		return nil, fmt.Errorf("opening the project: %w", err)
	}

	s.unlock() // no other shelf need wait for the network
	defer s.from.Close()

	used := s.usedHere()
	yanks := s.from.LookUpYanks(ctx)
	for name, entry := range used {
		yanks.AskRecalls(name, entry.Source)
	}
	yanks.Finish() // being offline is not worth a warning at every start

	known := readRecalls(s.dirs)
	if known.learn(s.from, used) {
		err = recordRecalls(ctx, s, used)
	}

	recalled := known.among(s.from, used)
	if len(recalled) == 0 {
		return nil, err
	}

	outcomes, failed := p.takeOut(ctx, known)
	var recalls []Recall
	for _, name := range slices.Sorted(maps.Keys(recalled)) {
		version, outcome := recalled[name], outcomes[name]
		_, isSet := s.sets[name]
		recalls = append(recalls, Recall{Name: name, Version: version.Version, Reason: version.Reason, Removed: len(outcome.Drift) > 0, Backup: outcome.Backup, Set: isSet})
	}
	return recalls, errors.Join(err, failed)
}

// usedHere is the skills from registries that this user has installed here, or that are
// in place and from an allowed source. A cloned lock alone must not make shelf call its hosts.
func (s *session) usedHere() lock.Lock {
	history := readHistory(s.historyPath())
	allowed, err := s.restrict()
	s.from.Restrict(func(origin.Source) error { return nil }) // a source that was banned since may still recall

	used := lock.Lock{}
	for name, entry := range withSets(s.locked, s.sets) {
		if !entry.Traits().Registry {
			continue
		}

		installed := len(history.Skills[name]) > 0
		for member, asked := range s.sets[name].Members { // a set counts if it is beside a member that does
			beside := asked.Namespace() == entry.Namespace() && s.locked[member].Source == asked.Source
			installed = installed || (beside && len(history.Skills[member]) > 0)
		}

		mayAsk := err == nil && allowed.check(entry.Source) == nil
		if installed || (mayAsk && s.isPlaced(name)) {
			used[name] = entry
		}
	}
	return used
}

// takeOut uninstalls the recalled skills. It reads the lock anew, since that may have moved on.
func (p *Project) takeOut(ctx context.Context, known knownRecalls) (map[string]install.Outcome, error) {
	wait, cancel := context.WithTimeout(ctx, withdrawWait)
	defer cancel()
	s, err := p.begin(wait, access{offline: true})
	if err != nil {
		return nil, fmt.Errorf("opening the project: %w", err)
	}
	defer s.close()

	rest, names := maps.Clone(s.locked), map[string]bool{}
	for name := range known.among(s.from, s.locked) {
		delete(rest, name)
		names[name] = true
	}

	c := &change{ChangeOptions: ChangeOptions{Force: true}, Result: &graph.Result{Lock: rest}, op: opRestore, named: names, only: names}
	plan, err := stage(ctx, s, c, install.Apply, nil)
	if err != nil {
		return nil, err
	}
	defer plan.Close()

	if err := plan.Commit(ctx, nil); err != nil {
		return nil, err
	}
	return plan.Outcomes(), nil
}
