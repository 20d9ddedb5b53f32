package resolver

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// checkContent refuses a new version that lacks some of its content. A version
// that is locked already installs as it always did, and what is amiss is said.
func (s *session) checkContent(c *change, name string, bundle *skill.Bundle) error {
	entry := c.Lock[name]
	old, had := s.locked[name]
	alreadyLocked := had && old.Hash == entry.Hash

	// The cache keeps only files, so it cannot tell of a submodule.
	lacking := source.Lacking(bundle.Problems)
	if fresh := c.Fresh[name]; fresh != nil && len(fresh.Lacking) > 0 {
		lacking = fresh.Lacking
	}
	if len(lacking) > 0 && !alreadyLocked {
		return fault.New(fault.Incomplete, "%s", text.Some(warnings(lacking), 10)).WithHint("%s", completeHint(entry.Source))
	}

	var notes []string
	if len(lacking) > 0 {
		notes = append(notes, fmt.Sprintf("%s is installed as locked, but is incomplete: %s", name, text.Some(warnings(lacking), 10)))
	}
	if private := privateFiles(bundle); len(private) > 0 {
		notes = append(notes, fmt.Sprintf("%s came with %s; %s", name, spellLeftOut(private), privateHint(name, entry.Source)))
	}
	if len(notes) > 0 {
		c.contentNotes.Store(name, notes)
	}
	return nil
}

// checkLinked is checkContent for the linked skills that arrive, which placing
// never reads. It also names what an agent's own copy of one goes without.
func (s *session) checkLinked(ctx context.Context, c *change, outcomes map[string]install.Outcome) error {
	var group errgroup.Group
	group.SetLimit(source.Parallel)

	for name, entry := range c.Lock {
		_, had := s.locked[name]
		outcome := outcomes[name]
		arrives := !had || outcome.Missing || outcome.Wrote
		if entry.Hash != "" || !arrives {
			continue
		}

		group.Go(func() error {
			bundle, err := s.fetch(ctx, name, entry)
			if err != nil {
				return nil //nolint:nilerr // a link works even where the folder cannot be packed
			}
			if err := s.checkContent(c, name, bundle); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}

			if private := onlyPrivate(bundle.LeftOut); outcome.Wrote && len(private) > 0 {
				note := fmt.Sprintf("%s: left out of its copy %s", name, spellLeftOut(private))
				c.contentNotes.Store(name, append(c.notesOn(name), note))
			}
			return nil
		})
	}

	return group.Wait()
}

func (c *change) notesOn(name string) []string {
	stored, _ := c.contentNotes.Load(name)
	notes, _ := stored.([]string)
	return notes
}

func completeHint(from origin.Source) string {
	switch {
	case from.Kind == origin.Git:
		return "clone it with git clone --recurse-submodules and with git-lfs installed, then add the skill from that folder"
	case from.Kind == origin.Path && !origin.IsArchive(from.Location):
		return "fetch that in the skill's repository, or name it in the skill's .skillignore"
	}
	return "ask its publisher for a complete version"
}

func privateHint(name string, from origin.Source) string {
	if from.Kind == origin.OCI || (from.Kind == origin.URL && !origin.IsArchive(from.Location)) {
		return "tell its publisher, who may not have meant to share that"
	}
	return "to lock it without, run: shelf update " + text.ShellWord(name)
}

// privateFiles lists what a bundle holds that would be left out of it today.
func privateFiles(bundle *skill.Bundle) []skill.LeftOut {
	var private []skill.LeftOut
	for _, problem := range bundle.Problems {
		if problem.Code == source.CodeGitIgnored {
			private = append(private, skill.LeftOut{Path: problem.File, Reason: skill.ReasonGitIgnored})
		}
	}

	if !slices.ContainsFunc(bundle.Files, func(file skill.File) bool { return fsx.InPrivatePath(file.Path) }) {
		return private
	}

	// Collecting the files again spares those that .skillignore brings back.
	entries := make([]skill.Entry, len(bundle.Files))
	for i, file := range bundle.Files {
		entries[i] = skill.Entry{Path: file.Path, Size: int64(len(file.Data)), Read: func() ([]byte, error) { return file.Data, nil }}
	}

	tree, err := skill.NewTree(bundle.Folder, entries)
	if err != nil {
		return private
	}

	today, err := tree.Load(".")
	if err != nil {
		return private
	}
	return append(private, onlyPrivate(today.LeftOut)...)
}

func onlyPrivate(leftOut []skill.LeftOut) []skill.LeftOut {
	return slices.DeleteFunc(slices.Clone(leftOut), func(out skill.LeftOut) bool {
		return out.Reason != skill.ReasonCredentials && out.Reason != skill.ReasonPrivate && out.Reason != skill.ReasonGitIgnored
	})
}
