package app

import (
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// Projects opens the project, and then its members.
func (a *App) Projects() ([]*resolver.Project, error) {
	project, err := a.Project()
	if err != nil {
		return nil, err
	}
	return a.WithMembers(project)
}

// WithMembers returns project, and then the nested projects that it covers.
func (a *App) WithMembers(project *resolver.Project) ([]*resolver.Project, error) {
	members, warnings, err := project.Members()
	a.WarnAll(warnings)
	return append([]*resolver.Project{project}, members...), err
}

// ProjectDir names one of several projects, by its path from the current folder.
func ProjectDir(project *resolver.Project) string {
	dir := project.Root()
	here, _ := fsx.Resolve(".") // on failure the path stays absolute
	if rel, err := filepath.Rel(here, dir); err == nil {
		dir = rel
	}
	return filepath.ToSlash(dir)
}

// A Failure is an error as JSON has it.
type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

// Failure describes err, and is nil if err is.
func (a *App) Failure(err error) *Failure {
	if err == nil {
		return nil
	}

	// Any command may be given an address by mistake, and quote it.
	return &Failure{
		Code:    string(fault.CodeOf(err)),
		Message: address.Mask(err.Error(), a.Typed...),
		Hint:    a.Scoped(address.Mask(fault.Hint(err), a.Typed...)),
	}
}

// Failures gathers the errors of a command that goes on to the next project when one fails.
type Failures struct {
	dirs  []string
	worst error
}

// Add prints and counts the error of the project in dir. err may be nil.
func (f *Failures) Add(a *App, dir string, err error) {
	if err == nil {
		return
	}

	a.printFailure("in "+text.Line(dir)+": ", a.Failure(err))

	// A check that said no decides the exit status, whatever else went wrong.
	f.dirs = append(f.dirs, dir)
	if f.worst == nil || fault.Status(err) > fault.Status(f.worst) {
		f.worst = err
	}
}

// Err sums up the failures among total projects, and is nil if there were none.
func (f *Failures) Err(total int) error {
	if f.worst == nil {
		return nil
	}

	newError := fault.New
	if fault.Status(f.worst) == fault.StatusCheck {
		newError = fault.Check
	}

	return newError(fault.CodeOf(f.worst), "%d of %s failed: %s", len(f.dirs), text.Count(total, "project"), text.Line(text.Some(f.dirs, 10))).
		WithHint("follow each hint in that project's folder, or with -C DIR")
}
