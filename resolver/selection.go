package resolver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source/marketplace"
	"github.com/shelf-skills/shelf/skill"
)

// A Selection says which skills to take from a source that has several. With
// none given, it is the only one, or else the one at the source's root.
type Selection struct {
	All    bool     // all but nested skills, duplicates and those not meant for consumers
	Skills []string // globs, for names, plugins or folders in the source
	// Pick, if set, is asked when nothing else decides. It returns indexes.
	Pick func(source string, choices []Choice) ([]int, error)
}

// A Choice is one of a source's skills.
type Choice struct {
	Version     string `json:"version,omitempty"` // set in a registry's catalog
	Name        string `json:"name"`
	Description string `json:"description"`
	Dir         string `json:"dir,omitempty"` // its folder in the source
	Set         bool   `json:"set,omitempty"` // it is a set of skills

	cost *choiceCost // set only for Selection.Pick
}

type choice struct {
	Choice
	source       origin.Source
	track        origin.Track
	declaredName string // the name in its frontmatter
	root         bool
	nested       bool
	skip         string // why it is skipped, unless its folder is named
	withheld     string // why it is taken only by name
	internal     bool   // its author marked it so
	err          error
	costFrom     choiceCost

	plugins  []string            // those of a marketplace that hold it
	external *marketplace.Plugin // set if it stands for a whole plugin, not yet fetched
	empty    bool                // it stands for a plugin that has no skills
	leftOut  []string            // notes on what else its plugins have
}

func (s Selection) many() bool { return s.All || len(s.Skills) > 0 }

// metBy reports whether the choices hold all that is selected.
func (s Selection) metBy(choices []choice) bool {
	choices = slices.DeleteFunc(slices.Clone(choices), func(c choice) bool { return c.empty })
	_, err := Selection{All: true, Skills: s.Skills}.choose("", choices)
	return err == nil
}

// choose adds the selected choices to the finding, and notes what was passed over.
func (s *session) choose(ctx context.Context, typed origin.Typed, choices []choice, selection Selection, f *finding) error {
	chosen, err := selection.choose(typed.Source.String(), choices)
	if err != nil {
		return err
	}

	chosen, err = selection.skipWithheld(chosen, f)
	if err != nil {
		return err
	}

	chosen, err = selection.skipSets(typed.Source.String(), chosen, f)
	if err != nil {
		return err
	}

	chosen, err = s.openPlugins(ctx, chosen, selection, f)
	if err != nil {
		return err
	}

	names, dirs := map[string]bool{}, map[string]bool{}
	for _, c := range chosen {
		if c.err != nil {
			return fmt.Errorf("%s: %w", c.source, c.err)
		}

		f.picks = append(f.picks, pick{c.source, c.track, c.Name})
		names[c.Name], dirs[c.Dir] = true, true
		for _, note := range c.leftOut {
			if !slices.Contains(f.notes, note) {
				f.notes = append(f.notes, note)
			}
		}
	}

	var nested, others []string
	for _, c := range choices {
		taken := c.Dir != "" && dirs[c.Dir]
		wanted := selection.All || names[c.Name]
		switch {
		case taken:
		case c.empty && selection.All:
			f.notes = append(f.notes, c.skip)
		case c.skip != "" && wanted && !c.empty:
			f.notes = append(f.notes, "skipped "+strings.TrimPrefix(c.Dir+": ", ": ")+c.skip)
		case c.nested && selection.All:
			nested = append(nested, c.Name)
		case !selection.many() && selection.Pick == nil && chosen[0].root:
			others = append(others, c.Name)
		}
	}

	if len(nested) > 0 {
		f.notes = append(f.notes, "not added on their own, being inside another skill: "+text.Some(nested, 10)+"; pick one with --skill NAME")
	}
	if len(others) > 0 {
		f.notes = append(f.notes, fmt.Sprintf("%s also holds %s; add them with --all or --skill NAME", typed.Source, text.Some(others, 10)))
	}
	return nil
}

func (s Selection) choose(from string, choices []choice) ([]choice, error) {
	usable := slices.DeleteFunc(slices.Clone(choices), func(c choice) bool { return c.skip != "" })
	top := slices.DeleteFunc(slices.Clone(usable), func(c choice) bool { return c.nested })
	root := slices.IndexFunc(top, func(c choice) bool { return c.root })
	switch {
	case len(s.Skills) > 0 && len(choices) > 0:
		return s.match(from, choices)
	case len(top) == 0 && len(choices) == 1 && choices[0].empty:
		return nil, noSkillIn(choices[0].skip)
	case len(top) == 0 && len(choices) > 0 && choices[0].external != nil:
		return nil, fault.New(fault.NoSkill, "%s holds no skill; skipped %s", from, choices[0].skip)
	case len(top) == 0:
		return nil, fault.New(fault.NoSkill, "%s holds no skill", from).WithHint("a skill is a folder with a %s; make one with: shelf new NAME", skill.FileName)
	case s.All || len(top) == 1:
		return top, nil
	case s.Pick != nil:
		return s.ask(from, usable)
	case root >= 0:
		return top[root : root+1], nil
	}

	return nil, fault.Usage("%s holds %s: %s", from, text.Count(len(top), "skill"), text.Some(namesOf(top), 30)).
		WithHint("take them all with --all, or some with --skill NAME")
}

func (s Selection) ask(from string, choices []choice) ([]choice, error) {
	shown := make([]Choice, len(choices))
	for i, c := range choices {
		shown[i] = c.Choice
		shown[i].cost = &c.costFrom
	}

	indexes, err := s.Pick(from, shown)
	if err != nil {
		return nil, err
	}
	if len(indexes) == 0 {
		return nil, fault.New(fault.NothingChosen, "no skill was chosen")
	}

	chosen := make([]choice, len(indexes))
	for i, index := range indexes {
		chosen[i] = choices[index]
	}
	return chosen, nil
}

func (s Selection) match(from string, choices []choice) ([]choice, error) {
	taken := make([]bool, len(choices))
	for _, glob := range s.Skills {
		if !doublestar.ValidatePattern(glob) {
			return nil, fault.Usage("--skill %q is not a valid pattern", glob)
		}

		matched := false

		// Try names, then plugins, then folders, and stop at the first that matches.
		// Otherwise a name would also take a duplicate whose folder has that name.
		for _, matches := range []func(choice, string) bool{choice.hasName, choice.inPlugin, choice.hasDir} {
			for i, c := range choices {
				if matches(c, glob) {
					taken[i], matched = true, true
				}
			}
			if matched {
				break
			}
		}

		if !matched {
			return nil, fault.New(fault.NotFound, "no skill in %s matches %s", from, glob).WithHint("it has %s", text.Some(namesOf(choices), 30))
		}
	}

	var chosen []choice
	for i, c := range choices {
		if taken[i] {
			chosen = append(chosen, c)
		}
	}
	return chosen, nil
}

func (c choice) hasName(glob string) bool {
	if c.skip != "" {
		return false
	}

	exact := glob == c.Name || glob == c.declaredName
	byPattern := !c.nested && doublestar.MatchUnvalidated(glob, c.Name)
	return exact || byPattern
}

func (c choice) inPlugin(glob string) bool {
	return slices.ContainsFunc(c.plugins, func(name string) bool {
		byPattern := c.skip == "" && doublestar.MatchUnvalidated(glob, name)
		return glob == name || byPattern
	})
}

func (c choice) hasDir(glob string) bool {
	glob = strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
	if c.Dir == "" {
		return false
	}

	byPattern := !c.nested && doublestar.MatchUnvalidated(glob, c.Dir)
	return glob == c.Dir || byPattern
}

func namesOf(choices []choice) []string {
	names := make([]string, len(choices))
	for i, c := range choices {
		names[i] = c.Name
	}

	slices.Sort(names)
	return slices.Compact(names)
}
