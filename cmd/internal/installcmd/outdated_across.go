package installcmd

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/changes"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// projectsAtOnce is small, since each project asks about several skills at a time.
const projectsAtOnce = 4

// A survey is what outdated found in several projects.
type survey struct {
	Projects []*surveyed     `json:"projects"`
	Skills   []outdatedSkill `json:"skills"` // by project, then by name
}

// surveyed is one project, or a folder that could not be opened as one.
type surveyed struct {
	Dir   string         `json:"dir"`
	Tags  []resolver.Tag `json:"tags,omitempty"`
	Error *app.Failure   `json:"error,omitempty"`

	project *resolver.Project
	skills  []resolver.Outdated
	err     error
}

type outdatedSkill struct {
	Project string `json:"project"`
	resolver.Outdated
}

// projectsToSurvey lists the projects in dirs, or else the current one, each once and with its members.
func projectsToSurvey(a *app.App, dirs []string) ([]*surveyed, error) {
	var all []*surveyed
	add := func(projects []*resolver.Project) {
		for _, project := range projects {
			dir := app.ProjectDir(project)
			if !slices.ContainsFunc(all, func(s *surveyed) bool { return s.Dir == dir }) {
				all = append(all, &surveyed{Dir: dir, project: project})
			}
		}
	}

	if len(dirs) == 0 {
		projects, err := a.Projects()
		add(projects)
		return all, err
	}
	if a.Global {
		return nil, fault.Usage("--global is for your own skills, and takes no folder").WithHint("leave out one or the other")
	}

	for _, dir := range dirs {
		projects, err := projectsIn(a, dir)
		if err != nil {
			all = append(all, &surveyed{Dir: filepath.ToSlash(dir), err: err})
			continue
		}
		add(projects)
	}
	return all, nil
}

func projectsIn(a *app.App, dir string) ([]*resolver.Project, error) {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return nil, fault.New(fault.NotFound, "there is no such folder").WithHint("name the folders of projects, not skills")
	}

	project, err := resolver.Open(resolver.Options{Dir: dir, Network: a.Network, Progress: a.ShowProgress})
	if err != nil {
		return nil, err
	}
	return a.WithMembers(project)
}

// outdatedAcross prints one table for all the projects. One that fails does not hide the rest.
func outdatedAcross(ctx context.Context, a *app.App, projects []*surveyed, check bool) error {
	var group errgroup.Group
	group.SetLimit(projectsAtOnce)
	for _, one := range projects {
		group.Go(func() error {
			one.ask(ctx)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}

	found := survey{Projects: projects, Skills: []outdatedSkill{}}
	for _, one := range projects {
		one.Error = a.Failure(one.err)
		for _, s := range one.skills {
			found.Skills = append(found.Skills, outdatedSkill{one.Dir, s})
		}
	}

	if err := a.Print(found, func(p *app.Page) { printSurvey(a, p, found) }); err != nil {
		return err
	}

	var failures app.Failures
	for _, one := range projects {
		err := one.err
		if check {
			err = cmp.Or(refuseYanked(one.skills), err)
		}
		failures.Add(a, one.Dir, err)
	}
	return failures.Err(len(projects))
}

func (s *surveyed) ask(ctx context.Context) {
	if s.project == nil {
		return
	}

	upstream, err := s.project.Upstream(ctx)
	if err != nil {
		s.err = err
		return
	}
	s.skills, s.Tags = upstream.Skills, upstream.Tags

	var names, reasons []string
	for _, skill := range s.skills {
		if skill.Error != "" {
			names, reasons = append(names, skill.Name), append(reasons, skill.Error)
		}
	}
	if len(names) > 0 {
		slices.Sort(reasons)
		s.err = fault.New(fault.Unchecked, "could not check %s: %s", text.Some(names, 10), text.Some(slices.Compact(reasons), 3))
	}
}

func printSurvey(a *app.App, p *app.Page, found survey) {
	var rows [][]string
	var skills []resolver.Outdated
	for _, s := range found.Skills {
		if s.Error == "" || s.Yanked != "" {
			rows = append(rows, []string{s.Project, s.Name, s.Current, cmp.Or(s.Wanted, "none"), cmp.Or(s.Latest, "none"), standing(s.Outdated)})
		}

		// What is said of a version is said once, however many projects have it.
		same := func(o resolver.Outdated) bool {
			return o.Name == s.Name && o.Source == s.Source && o.Current == s.Current
		}
		if !slices.ContainsFunc(skills, same) {
			skills = append(skills, s.Outdated)
		}
	}

	if len(rows) > 0 {
		p.Table([]string{"PROJECT", "NAME", "CURRENT", "IN RANGE", "LATEST", "STATE"}, rows)
	}
	printOutdatedNotes(a, p, skills)

	current := 0
	for _, one := range found.Projects {
		if one.err == nil && len(one.skills) == 0 {
			current++
		}
		for _, tag := range one.Tags {
			if changes.Lags(tag) {
				p.Styled(app.Plain, "In "+text.Line(one.Dir)+": ")
				changes.PrintTag(a, p, tag)
			}
		}
	}
	p.Line("Up to date: %d of %s", current, text.Count(len(found.Projects), "project"))
}

// standing is the gravest thing that is true of a skill, in a word.
func standing(s resolver.Outdated) string {
	switch {
	case s.Yanked != "":
		return yankWord(s)
	case s.Gone != "":
		return "gone"
	case s.Deprecation.Deprecated:
		return "deprecated"
	case s.MovedTo != "":
		return "moved"
	}
	return "behind"
}
