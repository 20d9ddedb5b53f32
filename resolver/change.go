package resolver

import (
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
)

// ChangeOptions are those of every operation that changes a project.
type ChangeOptions struct {
	DryRun  bool // report what would happen, and write only to the cache
	Force   bool // discard local edits of the skills concerned, after backing them up
	Offline bool // use only the cache and the disk

	// AllowHiddenText locks a version with text that a reviewer cannot see, and warns of it.
	AllowHiddenText bool

	// Approver, if set, may refuse what skills gain. A dry run does not ask it.
	Approver Approver
}

func (o ChangeOptions) access() access { return access{readOnly: o.DryRun, offline: o.Offline} }

// An operation is the reason for a change. Its methods are all that differs
// between operations once they are solved.
type operation int

const (
	opInstall operation = iota
	opInstallFrozen
	opAdd
	opAddShelved
	opUpdate
	opRemove
	opShelve
	opUnshelve
	opImport
	opRestore
	opCheck
)

func (op operation) adds() bool { return op == opAdd || op == opAddShelved }

// checksBudget reports whether the budget may refuse the operation.
func (op operation) checksBudget() bool { return op.adds() || op == opUpdate || op == opUnshelve }

// onlyTakesAway reports whether the operation just takes skills out of the listing.
func (op operation) onlyTakesAway() bool { return op == opRemove || op == opShelve }

// refusesEdits reports whether local edits of a named skill are an error, since they would be lost.
func (op operation) refusesEdits() bool { return op.onlyTakesAway() || op == opAddShelved }

// A change is a solved operation. The phases of [apply] read it and never modify it.
type change struct {
	ChangeOptions
	*graph.Result // the next lock

	op            operation
	named         map[string]bool // the skills that the user named; nil stands for all
	markConflicts bool            // write conflict markers instead of failing
	keepRecalled  bool            // as [InstallOptions.KeepRecalled]
	notes         []string        // warnings from solving

	adopted map[string]install.Adoption // for opImport: the folders to take over
	only    map[string]bool             // for opRestore: the skills to put back
}

// forced returns the skills whose edits Force discards: those that the user
// named, and those whose content changes.
func (c *change) forced(old lock.Lock) map[string]bool {
	if !c.Force {
		return nil
	}

	forced := map[string]bool{}
	maps.Copy(forced, c.named)
	for _, name := range slices.Concat(old.Names(), c.Lock.Names()) {
		if c.Lock[name].Hash != old[name].Hash {
			forced[name] = true
		}
	}
	return forced
}
func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
