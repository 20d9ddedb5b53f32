package changes

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// Rooms reads the listings of the project's agents that have a budget for descriptions.
func Rooms(a *app.App, project *resolver.Project, window int) ([]audit.Room, error) {
	dirs, err := home.Find()
	if err != nil {
		return nil, err
	}

	agents, err := project.Agents()
	if err != nil {
		return nil, err
	}
	return audit.Rooms(audit.Options{Root: project.Root(), Home: dirs.User, Agents: agents, Window: window}, a.Global), nil
}

// watchCrowding reads the listings before a command that can lengthen them.
// Call its result afterwards, to warn of the skills that lost their description.
func watchCrowding(a *app.App, cmd *cobra.Command, project *resolver.Project) func(*resolver.Report) {
	if !slices.Contains([]string{"add", "update", "unshelve"}, cmd.Name()) {
		return func(*resolver.Report) {}
	}

	before, _ := Rooms(a, project, audit.DefaultWindow) // the command itself reports a broken manifest
	return func(report *resolver.Report) {
		if len(report.Changes) == 0 {
			return
		}

		format := "%s now has no room to describe %s (%s) in a %dk window; run: shelf shelve --fit"
		if report.DryRun {
			format = "%s would have no room to describe %s (%s) in a %dk window; afterwards run: shelf shelve --fit"
		}

		after, _ := Rooms(a, project, audit.DefaultWindow)
		for _, room := range after {
			room = room.With(report.Listing)
			if lost := room.DroppedSince(before); len(lost) > 0 {
				a.Warn(format, room.Agent(), text.Count(len(lost), "skill"), text.Line(text.Some(lost, 2)), audit.DefaultWindow/1000)
			}
		}
	}
}
