package resolver

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/resolver/internal/source/marketplace"
)

// listChoices lists a tree's skills and, if it is a marketplace, one choice for each
// plugin that is elsewhere. notes say what in the marketplace cannot be read.
func (s *session) listChoices(typed origin.Typed, snapshot *source.Snapshot) (choices []choice, notes []string) {
	choices = s.skillChoices(typed, snapshot)
	plugins, err := marketplace.Read(snapshot, typed.Dir)
	if err != nil {
		return choices, []string{err.Error()}
	}

	dirs, at := make([]string, len(choices)), map[string]int{}
	for i, c := range choices {
		dirs[i], at[c.Dir] = c.Dir, i
	}

	for _, plugin := range plugins {
		elsewhere := plugin.Repository != origin.Source{}
		if elsewhere && distance(plugin.Repository) < distance(typed.Source) {
			plugin.Refused = errors.New("a marketplace from elsewhere may not name a repository on this machine")
		}

		if plugin.Refused != nil || elsewhere {
			c := choice{Choice: Choice{Name: plugin.Name, Description: plugin.Description}, external: &plugin, plugins: []string{plugin.Name}}
			if plugin.Refused != nil {
				c.skip = fmt.Sprintf("the plugin %s: %v", plugin.Name, plugin.Refused)
			}

			choices = append(choices, c)
			continue
		}

		held, err := plugin.Skills(snapshot, dirs)
		if err != nil {
			notes = append(notes, fmt.Sprintf("the plugin %s: %v", plugin.Name, err))
		}

		for _, dir := range held {
			c := &choices[at[dir]]
			c.plugins, c.nested = append(c.plugins, plugin.Name), false
		}
	}

	return choices, notes
}

// How far a source is from this machine, nearest first.
const (
	distanceDisk = iota
	distanceLoopback
	distanceRemote
)

func distance(from origin.Source) int {
	if from.Traits().OnDisk || strings.HasPrefix(from.Location, "file://") {
		return distanceDisk
	}

	address, err := url.Parse(from.Location)
	if err == nil && httpx.Loopback(address.Host) {
		return distanceLoopback
	}
	return distanceRemote
}

// openPlugins replaces each chosen plugin that is elsewhere by its skills.
func (s *session) openPlugins(ctx context.Context, chosen []choice, selection Selection, found *finding) ([]choice, error) {
	skills, errs := make([][]choice, len(chosen)), make([]error, len(chosen))
	var group errgroup.Group
	group.SetLimit(source.Parallel)
	for i, c := range chosen {
		if c.external != nil {
			group.Go(func() error {
				skills[i], errs[i] = s.pluginSkills(ctx, *c.external)
				return nil
			})
		}
	}

	_ = group.Wait() // each error is kept with its plugin
	opened := slices.DeleteFunc(slices.Clone(chosen), func(c choice) bool { return c.external != nil })
	taken := map[string]origin.Source{}
	for _, c := range opened {
		taken[c.Name] = c.source
	}

	for i, c := range chosen {
		if errs[i] != nil {
			return nil, fmt.Errorf("the plugin %s: %w", c.Name, errs[i])
		}
		if c.external != nil && len(skills[i]) == 0 {
			found.notes = append(found.notes, "the plugin "+c.Name+" holds no skill")
		}

		for _, one := range skills[i] {
			first, clash := taken[one.Name]
			if clash && selection.All {
				found.notes = append(found.notes, fmt.Sprintf("skipped %s: %s has the same name", one.source, first))
				continue
			}

			opened = append(opened, one)
			taken[one.Name] = one.source
		}
	}

	if len(opened) == 0 {
		return nil, fault.New(fault.NoSkill, "no skill is in the plugin %s", strings.Join(namesOf(chosen), ", ")).
			WithHint("shelf installs a plugin's skills, not its commands, hooks or servers")
	}
	return opened, nil
}

func (s *session) pluginSkills(ctx context.Context, plugin marketplace.Plugin) ([]choice, error) {
	if plugin.Refused != nil {
		return nil, plugin.Refused
	}

	snapshot, err := s.from.Snapshot(ctx, plugin.Repository, plugin.Track)
	if err != nil {
		return nil, err
	}

	choices := s.skillChoices(origin.Typed{Source: plugin.Repository, Track: plugin.Track}, snapshot)
	dirs := make([]string, len(choices))
	for i, c := range choices {
		dirs[i] = c.Dir
	}

	held, err := plugin.Skills(snapshot, dirs)
	return slices.DeleteFunc(choices, func(c choice) bool { return !slices.Contains(held, c.Dir) }), err
}
