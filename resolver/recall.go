package resolver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

func (op operation) installsAll() bool { return op == opInstall || op == opInstallFrozen }

// checkRecalls ends the lookup of yanks, and returns its warnings. It refuses a change
// that would place a recalled version, and an install whose registry says that it
// holds one. Other changes only warn, so that recalls can be settled one by one.
func checkRecalls(ctx context.Context, s *session, c *change, outcomes map[string]install.Outcome, yanks *source.YankLookup) ([]string, error) {
	next := withSets(c.Lock, s.sets)
	if c.op.installsAll() {
		for name, entry := range next {
			yanks.AskRecalls(name, entry.Source)
		}
	}

	notes := yanks.Finish()
	known := readRecalls(s.dirs)
	if known.learn(s.from, next) && !c.DryRun {
		if err := recordRecalls(ctx, s, next); err != nil {
			notes = append(notes, "cannot record what was recalled: "+err.Error())
		}
	}

	recalled := known.among(s.from, next)
	var refused, reasons []string
	for _, name := range slices.Sorted(maps.Keys(recalled)) {
		said := source.SayYanked(name, recalled[name])
		if refusesRecalled(s, c, name, outcomes[name]) {
			refused, reasons = append(refused, name), append(reasons, said)
		} else {
			notes = append(notes, said+"\n"+s.waysOut(c.Lock, name))
		}
	}

	if len(refused) > 0 {
		return nil, fault.Check(fault.Recalled, "%s", strings.Join(reasons, "\n")).WithHint("%s", s.waysOut(c.Lock, refused...))
	}
	return notes, nil
}

// refusesRecalled reports whether a skill's recall stops a change.
func refusesRecalled(s *session, c *change, name string, outcome install.Outcome) bool {
	if c.keepRecalled {
		return false
	}
	if c.op.onlyTakesAway() {
		return outcome.Missing
	}

	entry := withSets(c.Lock, s.sets)[name]
	placed := len(outcome.Drift) > 0 || !entry.Equal(withSets(s.locked, s.lockedSets)[name])
	concerned := c.op.installsAll() || c.named[name] || (c.op == opUpdate && len(c.named) == 0)
	confirmed := s.from.KnowsYanks(entry.Source) // else it may have been lifted since
	return placed || (concerned && confirmed)
}

// preferRecall explains a version that could not be fetched by its recall, if it has
// one: a harmful version may well have been deleted too.
func preferRecall(ctx context.Context, s *session, c *change, yanks *source.YankLookup, failure error) error {
	if !c.op.installsAll() || !fault.Withheld(failure) {
		return failure
	}

	_, err := checkRecalls(ctx, s, c, nil, yanks)
	return cmp.Or(err, failure)
}

// keptOut lists the recalled skills that are not in place, and that a change to
// other skills must not put back.
func keptOut(s *session, c *change) map[string]bool {
	names := map[string]bool{}
	if c.op.installsAll() || c.op == opCheck || c.op == opRestore {
		return names
	}

	for name := range readRecalls(s.dirs).among(s.from, c.Lock) {
		untouched := !c.named[name] && c.Fresh[name] == nil && c.Lock[name].Equal(s.locked[name])
		if untouched && !s.isPlaced(name) {
			names[name] = true
		}
	}
	return names
}

func (s *session) isPlaced(name string) bool {
	return fsx.Exists(s.layout.Home(name, false)) || fsx.Exists(s.layout.Home(name, true))
}

// waysOut says what to type to be rid of recalled versions.
func (s *session) waysOut(next lock.Lock, names ...string) string {
	var words, pinned []string
	for _, name := range names {
		words = append(words, text.ShellWord(name))

		asked := strings.TrimPrefix(s.manifest.Skills[name].Range, "=")
		exact := asked != "" && asked == next[name].Version
		if exact || next[name].Ref != "" {
			pinned = append(pinned, name)
		}
	}

	ways := fmt.Sprintf("move to another version: shelf update %[1]s\nor do without: shelf remove %[1]s", strings.Join(words, " "))
	dependants := dependantsIn(next)
	if slices.ContainsFunc(names, func(name string) bool { return len(dependants[name]) > 0 }) {
		ways = fmt.Sprintf("move to another version: shelf update %s\nor remove what requires it, which this names: shelf why NAME", strings.Join(words, " "))
	}
	if len(pinned) > 0 {
		ways = "first change the version, tag or digest that pins " + text.Some(pinned, 10) + " in shelf.toml\n" + ways
	}
	return ways
}

// findPinnedYank notes the yank of a version that a tag or a digest led to.
func (s *session) findPinnedYank(ctx context.Context, entry lock.Entry, o *Outdated) error {
	if !entry.Traits().Registry || entry.Version == "" {
		return nil
	}

	repository, err := s.from.Repository(entry.Source)
	if err != nil {
		return err
	}

	versions, err := repository.Versions(ctx)
	for _, version := range versions {
		if version.Yanked && version.Version == entry.Version {
			o.noteYank(version)
		}
	}

	if fault.Withheld(err) { // some registries serve a tag, but list none
		return nil
	}
	return err
}

func (o *Outdated) noteYank(yanked registry.Version) {
	o.Yanked, o.Recalled = cmp.Or(yanked.Reason, "no reason was given"), yanked.Recalled
}
