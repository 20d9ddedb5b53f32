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
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/resolver/internal/source/marketplace"
)

// listChoices lists a tree's skills and, if it is a marketplace, one choice for each
// plugin that is elsewhere or has no skills. notes say what in the marketplace cannot be read.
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
			c.offer()
		}

		note, hasSkills := leftOutNote(plugin, snapshot, held), false
		for i, dir := range dirs {
			if plugin.Encloses(dir) || slices.Contains(held, dir) {
				choices[i].leftOut, hasSkills = append(choices[i].leftOut, note...), true
			}
		}

		if !hasSkills {
			choices = append(choices, choice{
				Choice: Choice{Name: plugin.Name}, external: &plugin, plugins: []string{plugin.Name},
				empty: true, skip: noSkillsNote(plugin, snapshot),
			})
		}
	}

	return choices, notes
}

// leftOutNote says what a plugin has besides the skills that it holds, if anything.
func leftOutNote(plugin marketplace.Plugin, snapshot *source.Snapshot, held []string) []string {
	leftOut := plugin.LeftOut(snapshot)
	comesWhole := slices.Contains(held, plugin.Dir) // the plugin's folder is the skill
	if leftOut == "" || comesWhole {
		return nil
	}
	return []string{"the plugin " + plugin.Name + ": left out: " + leftOut}
}

func noSkillsNote(plugin marketplace.Plugin, snapshot *source.Snapshot) string {
	note := "the plugin " + plugin.Name + " has no skills"
	if leftOut := plugin.LeftOut(snapshot); leftOut != "" {
		note += "; left out: " + leftOut
	}
	return note
}

func noSkillIn(notes ...string) error {
	return fault.New(fault.NoSkill, "%s", strings.Join(notes, "\n")).
		WithHint("shelf installs a plugin's skills, not its commands, agents, hooks or servers")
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

// A pluginFailure is a plugin that could not be fetched or read.
type pluginFailure struct {
	name string
	err  error
}

// failure names the plugins that failed, with the code of the first. It is nil if none did.
func (f *finding) failure() error {
	if len(f.failed) == 0 {
		return nil
	}

	names := make([]string, len(f.failed))
	for i, failed := range f.failed {
		names[i] = failed.name
	}
	return fault.New(fault.CodeOf(f.failed[0].err), "%s could not be added: %s", text.Count(len(names), "plugin"), text.Some(names, 10)).
		WithHint("try one again with --skill NAME")
}

// An openedPlugin is what a plugin turned out to hold.
type openedPlugin struct {
	skills []choice
	notes  []string
	err    error
}

// openPlugins replaces each chosen plugin that is elsewhere by its skills. One
// that fails is noted in found, unless no skill is left to add.
func (s *session) openPlugins(ctx context.Context, chosen []choice, selection Selection, found *finding) ([]choice, error) {
	plugins := make([]openedPlugin, len(chosen))
	var group errgroup.Group
	group.SetLimit(source.Parallel)
	for i, c := range chosen {
		if c.external != nil {
			group.Go(func() error {
				plugins[i] = s.openPlugin(ctx, c)
				return nil
			})
		}
	}

	_ = group.Wait() // each error is kept with its plugin
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	opened := slices.DeleteFunc(slices.Clone(chosen), func(c choice) bool { return c.external != nil })
	taken := map[string]origin.Source{}
	for _, c := range opened {
		taken[c.Name] = c.source
	}

	var notes []string
	var errs []error
	for i, plugin := range plugins {
		if plugin.err != nil {
			err := fmt.Errorf("the plugin %s: %w", chosen[i].Name, plugin.err)
			errs = append(errs, err)
			notes = append(notes, "skipped "+err.Error())
			found.failed = append(found.failed, pluginFailure{chosen[i].Name, err})
		}

		notes = append(notes, plugin.notes...)
		for _, one := range plugin.skills {
			first, clash := taken[one.Name]
			if clash && selection.All {
				notes = append(notes, fmt.Sprintf("skipped %s: %s has the same name", one.source, first))
				continue
			}

			opened = append(opened, one)
			taken[one.Name] = one.source
		}
	}

	if len(opened) == 0 && len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	if len(opened) == 0 {
		return nil, noSkillIn(notes...)
	}

	found.notes = append(found.notes, notes...)
	return opened, nil
}

func (s *session) openPlugin(ctx context.Context, c choice) openedPlugin {
	plugin := *c.external
	if c.empty {
		return openedPlugin{notes: []string{c.skip}}
	}
	if plugin.Refused != nil {
		return openedPlugin{err: plugin.Refused}
	}

	snapshot, err := s.from.Snapshot(ctx, plugin.Repository, plugin.Track)
	if err != nil {
		return openedPlugin{err: err}
	}

	choices := s.skillChoices(origin.Typed{Source: plugin.Repository, Track: plugin.Track}, snapshot)
	dirs := make([]string, len(choices))
	for i, one := range choices {
		dirs[i] = one.Dir
	}

	held, err := plugin.Skills(snapshot, dirs)
	if err != nil {
		return openedPlugin{err: err}
	}
	if len(held) == 0 {
		return openedPlugin{notes: []string{noSkillsNote(plugin, snapshot)}}
	}

	opened := openedPlugin{notes: leftOutNote(plugin, snapshot, held)}
	for _, one := range choices {
		switch {
		case !slices.Contains(held, one.Dir):
		case one.err != nil:
			return openedPlugin{err: fmt.Errorf("%s: %w", one.source, one.err)}
		case one.internal:
			opened.notes = append(opened.notes, fmt.Sprintf("skipped %s: %s; take it from that repository with --skill %s", one.source, one.withheld, text.ShellWord(one.Name)))
		default:
			opened.skills = append(opened.skills, one)
		}
	}
	return opened
}
