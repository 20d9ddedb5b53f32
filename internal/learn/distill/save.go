package distill

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/resolver"
)

// SaveOptions say what [Job.Save] may do.
type SaveOptions struct {
	Apply   bool // make an edit to an existing skill
	Install bool // add the skill to the project
	DryRun  bool
}

// Save writes a new skill in one step, or makes an edit, which can be rolled
// back. It writes nothing for a result that is refused.
func (j *Job) Save(ctx context.Context, r *Result, opts SaveOptions) error {
	wanted := r.Outcome == NewSkill || (r.Outcome == Edit && opts.Apply)
	if !wanted || r.Refused || opts.DryRun {
		return nil
	}

	if err := j.write(ctx, r); err != nil {
		return err
	}

	r.Written = true
	if !r.Draft {
		PinOf(j.project.Root(), j.dirs).clear()
	}

	// A hand-made skill in an agent's folder is in use already.
	inAgentFolder := filepath.Dir(r.Path) != j.parent
	if !opts.Install || inAgentFolder {
		return nil
	}

	var err error
	if r.Installed, err = j.project.Add(ctx, []string{j.sourceOf(r.Path)}, resolver.AddOptions{}); err != nil {
		return fmt.Errorf("the skill is in %s, but was not installed: %w", r.Path, err)
	}
	return nil
}

// sourceOf returns a folder as a manifest source: a relative path if possible.
func (j *Job) sourceOf(dir string) string {
	here, err := fsx.Resolve(".")
	if err != nil {
		return dir
	}

	relative, err := filepath.Rel(here, dir)
	if err != nil || !fsx.Within(j.root, dir) {
		return dir
	}
	return "./" + filepath.ToSlash(relative)
}

func (j *Job) write(ctx context.Context, r *Result) error {
	if r.InPlace {
		return nil
	}
	if r.Outcome == NewSkill {
		return r.create()
	}

	store, err := history.Open(j.root, j.dirs)
	if err != nil {
		return err
	}
	return store.WriteAll(ctx, r.changes)
}

func (r *Result) create() error {
	parent := filepath.Dir(r.Path)
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return err
	}

	staging, err := os.MkdirTemp(parent, fsx.TempPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)

	staged := filepath.Join(staging, r.Name)
	if err := r.bundle.Extract(staged); err != nil {
		return err
	}
	return os.Rename(staged, r.Path) // fails if a folder has appeared there
}
