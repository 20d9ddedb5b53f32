package contextcmd

import (
	"context"
	"slices"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/changes"
	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// shelveToFit shelves the skills that the project's agents have no room to describe.
func shelveToFit(ctx context.Context, a *app.App, project *resolver.Project, flags auditFlags, opts resolver.ChangeOptions) (*resolver.Report, error) {
	auditing, err := flags.options(ctx, project, nil)
	if err != nil {
		return nil, err
	}

	locked, err := project.List(ctx)
	if err != nil {
		return nil, err
	}

	for _, s := range locked {
		if !s.Installed && !s.Shelved {
			return nil, fault.New(fault.NotFound, "%s is not installed as locked, so the listing cannot be measured", s.Name).
				WithHint("first run: shelf install")
		}
	}

	rooms, err := changes.Rooms(a, project, auditing.Window)
	if err != nil {
		return nil, err
	}

	full := slices.DeleteFunc(slices.Clone(rooms), func(room audit.Room) bool { return len(room.Dropped()) == 0 })
	if len(full) == 0 {
		a.Note("No agent drops a description for want of room in a %s window.", flags.window)
		return &resolver.Report{Changes: []resolver.Change{}, Skills: len(locked), Edited: []string{}, Warnings: []string{}, DryRun: opts.DryRun}, nil
	}

	names, err := chooseToFit(ctx, a, project, auditing, rooms, locked)
	if err != nil {
		return nil, err
	}

	report, err := project.MoveAndShelve(ctx, names, opts)
	if err != nil {
		return nil, err
	}

	for _, room := range full {
		if how := room.HowToRaise(); how != "" {
			a.Note("This fits %s with a %s window (see --window). To have it describe every skill instead, %s.", room.Agent(), flags.window, how)
		}
	}

	if !opts.DryRun {
		report.Warnings = append(report.Warnings, stillDropped(a, project, auditing.Window)...)
	}
	return report, nil
}

// chooseToFit counts uses, and names the skills to shelve.
func chooseToFit(ctx context.Context, a *app.App, project *resolver.Project, opts audit.Options, rooms []audit.Room, locked []resolver.Status) ([]string, error) {
	report, err := audit.Run(ctx, opts)
	if err != nil {
		return nil, err
	}

	for _, warning := range report.Warnings {
		a.Warn("%s", text.Line(warning))
	}

	movable, err := project.Movable(ctx)
	if err != nil {
		return nil, err
	}

	names, err := report.ToFit(rooms, locked, movable)
	if err != nil {
		return nil, err
	}

	if report.HasUsage() {
		a.Note("The most used skills stay listed, by %s.", report.Usage.Summary())
	} else {
		a.Note("There are no conversations to count uses in, so the shortest descriptions stay listed.")
	}
	return names, nil
}

// stillDropped warns of what shelving could not mend.
func stillDropped(a *app.App, project *resolver.Project, window int) (warnings []string) {
	rooms, _ := changes.Rooms(a, project, window) // the manifest was just read
	for _, room := range rooms {
		if dropped := room.Dropped(); len(dropped) > 0 {
			warnings = append(warnings, room.Agent()+" still has no room to describe "+text.Line(text.Some(dropped, 5))+
				", which cannot be shelved from here; see: shelf audit")
		}
	}
	return warnings
}
