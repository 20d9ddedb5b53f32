// Package setup connects an agent to shelf, through the project's own files.
//
// Start with [Run]. Every file is checked before any is written, all bytes but
// shelf's entries are kept, and no write follows a link out of the project.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/resolver"
)

const (
	maxFile = 4 << 20
	bom     = "\uFEFF"
)

// Options are those of [Run].
type Options struct{ Remove, DryRun bool }

// A Report says what changed, or in a dry run would.
type Report struct {
	Agent    string   `json:"agent"`
	Changes  []Change `json:"changes"`
	Warnings []string `json:"warnings"`
	DryRun   bool     `json:"dry_run"`
}

// A Change is that of one file.
type Change struct {
	Path string `json:"path"` // relative to the project
	Diff string `json:"diff"`

	file          fsx.Confined
	before, after string
	delete        bool
	original      string // where the file's original is kept
	keepOriginal  bool
}

// Run sets an agent up, or undoes that.
func Run(ctx context.Context, project *resolver.Project, name string, opts Options) (*Report, error) {
	root := project.Root()
	dirs, err := home.Find()
	if err != nil {
		return nil, err
	}
	if err := dirs.RefuseHome(root); err != nil && !opts.Remove {
		return nil, err
	}

	a, _ := agent.Find(name)
	targets := targetsOf(a, root)
	if targets == nil {
		return nil, fault.Usage("shelf cannot set up %q", name).WithHint("name one of: %s", strings.Join(Agents(), ", "))
	}

	_, note, _ := cutNote(readText(root, manifestName))
	noted := slices.Contains(note.agents, a.ID)
	entries := readRecord(dirs, root, a.ID)
	for i, t := range targets {
		if !opts.Remove {
			entries.recordOwners(t, root, noted)
		}
		targets[i] = entries.withoutFound(t)
	}

	// Without a note only the whole file can be restored, which would undo the others too.
	stillNeeded := opts.Remove && !noted && anotherIsSetUp(a.ID, root)
	if !stillNeeded {
		targets = append(targets, target{manifestName, []edit{manifestAgent(a.ID)}})
	}

	report := &Report{Agent: a.ID, Changes: []Change{}, Warnings: []string{}, DryRun: opts.DryRun}
	for _, t := range targets {
		change, err := t.plan(a.ID, root, opts.Remove)
		if err != nil {
			return nil, fault.New(fault.Config, "%s: %w", t.path, err).WithHint("nothing was changed; mend the file and run the command again")
		}
		if change.before != change.after {
			report.Changes = append(report.Changes, change)
		}

		keepsUnnoted := t.path == manifestName && !noted && strings.Contains(change.after, "builtin = true")
		if opts.Remove && keepsUnnoted && len(report.Changes) > 0 {
			report.Warnings = append(report.Warnings, "shelf.toml keeps its agents and builtin = true, since it has no note that setup added them")
		}

		namesShelf := strings.Contains(change.after, `"shelf"`) || strings.Contains(change.after, agent.HookCommand+`"`)
		if opts.Remove && namesShelf {
			report.Warnings = append(report.Warnings, t.path+" still names shelf, in an entry that setup did not write; remove it by hand")
		}
	}

	if !opts.Remove {
		report.Warnings = setupWarnings(a, root)
	}
	if opts.DryRun {
		return report, nil
	}

	if opts.Remove {
		entries.Written = nil
	}
	if err := entries.save(); err != nil {
		return nil, err
	}
	return report, report.save(ctx, project, opts)
}

// save writes the changes, and installs or removes the built-in skill to match.
func (r *Report) save(ctx context.Context, project *resolver.Project, opts Options) error {
	var manifest Change
	for _, change := range r.Changes {
		if change.Path == manifestName {
			manifest = change
			change.delete = false // an install needs it, if only to remove the built-in skill
		}
		if err := change.save(); err != nil {
			return err
		}
	}

	if opts.Remove && manifest.Path == "" {
		return nil
	}
	if !relink(ctx, project) {
		r.Warnings = append(r.Warnings, "the project's skills are not as shelf.toml says; run: shelf install")
	}
	if manifest.delete {
		return manifest.save()
	}
	return nil
}

func anotherIsSetUp(id, root string) bool {
	return slices.ContainsFunc(agent.All(), func(other agent.Agent) bool {
		return other.ID != id && slices.ContainsFunc(targetsOf(other, root), func(t target) bool {
			change, err := t.plan(other.ID, root, true)
			return err == nil && change.before != change.after
		})
	})
}

// setupWarnings warns of what would keep the set-up from working.
func setupWarnings(a agent.Agent, root string) []string {
	warnings := []string{}
	if _, err := exec.LookPath("shelf"); err != nil {
		warnings = append(warnings, "shelf is not on PATH, so the agent cannot start it; add its folder to PATH")
	}

	for _, file := range a.Setup {
		if file.Override != "" && fsx.Exists(filepath.Join(root, file.Override)) {
			warnings = append(warnings, fmt.Sprintf("%s reads %s in place of %s; copy the pointer there", a.Name, file.Override, file.Path))
		}
	}
	return warnings
}

// relink gives the manifest's agents the installed skills, and installs no others.
func relink(ctx context.Context, project *resolver.Project) bool {
	if missing, err := project.Missing(); err != nil || len(missing) > 0 {
		return false
	}

	used := usedSkillFolders(project.Root())
	_, err := project.Install(ctx, resolver.InstallOptions{ChangeOptions: resolver.ChangeOptions{Offline: true}, Frozen: true})
	for _, dir := range used {
		if os.Remove(dir) == nil { // only if the install has emptied it
			_ = os.Remove(filepath.Dir(dir))
		}
	}
	return err == nil
}

// usedSkillFolders lists the agents' skill folders that hold something, and that no link leads to.
func usedSkillFolders(root string) []string {
	var used []string
	for _, a := range agent.All() {
		for _, folder := range a.Project {
			dir := filepath.Join(root, folder)
			resolved, _ := fsx.Resolve(dir)
			skills, _ := os.ReadDir(dir)
			if resolved == dir && len(skills) > 0 {
				used = including(used, dir)
			}
		}
	}

	return used
}

func (t target) plan(id, root string, remove bool) (c Change, err error) {
	c.Path = t.path
	path := filepath.Join(root, filepath.FromSlash(t.path))
	if c.file, err = fsx.Confine(root, path); err != nil {
		return c, err
	}

	data, err := c.file.ReadFile(maxFile)
	exists := err == nil
	if !exists && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	if !utf8.Valid(data) || !linediff.IsText(data) {
		return c, errors.New("it is not saved as UTF-8, which agents need")
	}

	c.before = string(data)
	without, err := t.apply(c.before, edit.remove)
	if err != nil {
		return c, err
	}

	if remove {
		if c.original, err = originalPath(id, c.file.Path, c.before); err != nil {
			return c, err
		}

		var known bool
		c.after, known = readOriginal(c.original)
		if !known {
			c.after, c.delete = without, without == ""
		}
	} else {
		if c.after, err = t.apply(c.before, edit.add); err != nil {
			return c, err
		}

		undone, err := t.apply(c.after, edit.remove)
		if err != nil {
			return c, err
		}

		c.keepOriginal = exists && without == c.before && (undone != c.before || undone == "")
		if c.original, err = originalPath(id, c.file.Path, c.after); err != nil {
			return c, err
		}
	}

	oldName, newName := "a/"+t.path, "b/"+t.path
	if !exists {
		oldName = "/dev/null"
	} else if c.delete {
		newName = "/dev/null"
	}

	c.Diff = linediff.Unified(oldName, newName, c.before, c.after)
	return c, nil
}

func (t target) apply(content string, direction func(edit, string) (string, error)) (_ string, err error) {
	source, marked := strings.CutPrefix(content, bom)
	for _, e := range t.edits {
		if source, err = direction(e, source); err != nil {
			return "", err
		}
	}

	if marked {
		source = bom + source
	}
	return source, nil
}

func (c Change) save() error {
	if !c.keepOriginal {
		_ = os.Remove(c.original) // there is usually none
	} else if err := writeOriginal(c.original, c.before); err != nil {
		return err
	}

	if !c.delete {
		return c.file.WriteFile([]byte(c.after), 0o644)
	}

	err := c.file.Remove()
	if strings.Contains(c.Path, "/") {
		folder := fsx.Confined{Root: c.file.Root, Path: filepath.Dir(c.file.Path)}
		_ = folder.Remove() // only if it is empty
	}
	return err
}
