package resolver

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
	"github.com/shelf-skills/shelf/resolver/internal/allow"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// Sources are checked twice. While solving, none that is refused is asked what it
// has. A lock that fits asks nothing, so the whole of it is checked before staging.

// allowedSources are the allow lists of all of a project's layers.
type allowedSources struct {
	lists  []allowList
	inside []string // folders whose content is always allowed
	abs    func(location string) string
}

type allowList struct {
	*allow.List
	layer layer
}

// restrict holds s, from now on, to the allow lists that apply now.
func (s *session) restrict() (*allowedSources, error) {
	layers, err := s.layers()
	if err != nil {
		return nil, err
	}

	allowed := &allowedSources{inside: slices.Clone(s.from.Workspace), abs: s.from.Address}
	for _, l := range layers {
		if l.within != "" {
			allowed.inside = append(allowed.inside, l.within)
		}
		if l.allow == nil {
			continue
		}

		globAbs := func(location string) string {
			if strings.HasPrefix(location, ".") {
				return filepath.Join(l.base, location)
			}
			return s.from.Address(location)
		}
		allowed.lists = append(allowed.lists, allowList{allow.New(l.allow, globAbs, allowed.abs), l})
	}

	s.from.Restrict(allowed.check)
	return allowed, nil
}

// check fails unless every list covers source.
func (a *allowedSources) check(source origin.Source) error {
	return a.checkWith((*allow.List).Covers, source)
}

// checkNamespace fails if no skill in a registry's namespace could pass check.
func (a *allowedSources) checkNamespace(namespace origin.Source) error {
	return a.checkWith((*allow.List).Reaches, namespace)
}

func (a *allowedSources) checkWith(passes func(*allow.List, origin.Source) bool, source origin.Source) error {
	if len(a.lists) == 0 {
		return nil
	}

	folder, onDisk := allow.Folder(source, a.abs)
	if onDisk && slices.ContainsFunc(a.inside, func(root string) bool { return fsx.Within(root, folder) }) {
		return nil
	}

	for _, list := range a.lists {
		if source == list.layer.set || passes(list.List, source) {
			continue
		}

		what := source.String()
		if onDisk && folder != filepath.Join(a.abs(source.Location), source.Dir) {
			what += ", which leads to " + folder + ","
		}
		return fault.New(fault.NotAllowed, "%s is not an allowed source: %s has allow = %s", what, list.layer.from, tomldoc.List(list.layer.allow)).
			WithHint("use a source on that list, or have this one added to it")
	}
	return nil
}

// checkAllowed fails if the next lock has a skill from a refused source. Removing
// and shelving check only what they would install, so that such skills can be removed.
func checkAllowed(s *session, c *change) error {
	allowed, err := s.restrict()
	if err != nil || len(allowed.lists) == 0 {
		return err
	}

	next := c.Lock
	if !c.op.onlyTakesAway() {
		next = withSets(next, s.sets)
	}

	var refused []string
	for _, name := range next.Names() {
		entry := next[name]
		if allowed.check(entry.Source) == nil {
			continue
		}

		staysAsItIs := entry.Equal(s.locked[name]) && fsx.Exists(s.layout.Home(name, s.shelved[name]))
		if !c.op.onlyTakesAway() || !staysAsItIs {
			refused = append(refused, name)
		}
	}

	if len(refused) == 0 {
		return nil
	}
	return refusedSkills(next, refused, allowed.check(next[refused[0]].Source), c.op == opCheck)
}

// refusedSkills gives the reason for the first of names, and lists the others.
func refusedSkills(next lock.Lock, names []string, reason error, isCheck bool) error {
	first := names[0]
	if by := dependantsIn(next)[first]; len(by) > 0 {
		first += ", which " + text.Some(by, 3) + " requires"
	}

	message := fmt.Sprintf("%s: %v", first, reason)
	if len(names) > 1 {
		message += "\nalso not allowed: " + text.Some(names[1:], 10)
	}

	newError := fault.New
	if isCheck {
		newError = fault.Check
	}
	return newError(fault.NotAllowed, "%s", message).
		WithHint("take it out with shelf remove NAME, or have its source added to that list")
}
