package resolver

import (
	"context"
	"maps"

	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
)

// ImportOptions are those of [Project.Import].
type ImportOptions struct {
	DryRun  bool // report what would happen, and write only to the cache
	Offline bool // use only the cache and the disk

	AllowHiddenText bool // as [ChangeOptions.AllowHiddenText]
}

// An ImportReport says what [Project.Import] did, or in a dry run would do.
type ImportReport struct {
	Skills   []Imported `json:"skills"`   // sorted by name
	Failures []string   `json:"failures"` // skills left out, and sources that could not be reached
	Warnings []string   `json:"warnings"`
	DryRun   bool       `json:"dry_run"`
}

// Imported is one adopted skill.
type Imported struct {
	Name    string      `json:"name"`
	Source  string      `json:"source"`
	State   ImportState `json:"state"`
	Differs []string    `json:"differs,omitempty"` // files that are not as the source has them
}

// An ImportState says how an adopted folder compares with its source.
type ImportState string

// The states. An import keeps every folder as it is. The next change replaces an
// older one; one that is edited or differs counts as edited from then on.
const (
	ImportSame      ImportState = "same"
	ImportInstalled ImportState = "installed" // there was no folder
	ImportInPlace   ImportState = "in_place"  // the folder is its own source
	ImportOlder     ImportState = "older"     // it is as it was installed, and the source has moved on
	ImportEdited    ImportState = "edited"    // the source is as it was, and the folder is not
	ImportDiffers   ImportState = "differs"   // nothing tells which of the two changed
)

// Import puts the skills that are in agents' folders, or in a lock of the
// skills CLI, into the manifest and the lock. It changes no skill's bytes. What
// it cannot do for one skill is in the report's Failures, and does not stop the others.
func (p *Project) Import(ctx context.Context, opts ImportOptions) (*ImportReport, error) {
	s, err := p.begin(ctx, access{readOnly: opts.DryRun, offline: opts.Offline})
	if err != nil {
		return nil, err
	}
	defer s.close()

	if _, err := s.restrict(); err != nil {
		return nil, err
	}

	all, err := findAdoptions(ctx, s)
	if err != nil {
		return nil, err
	}

	report := &ImportReport{Skills: []Imported{}, Failures: []string{}, Warnings: []string{}, DryRun: opts.DryRun}
	taken := map[string]string{}
	for name, entry := range s.manifest.Skills {
		taken[s.from.ID(entry.Source)] = name
	}

	var adopted []*adoption
	for _, a := range all {
		id := s.from.ID(a.entry.Source)
		if other := taken[id]; other != "" && a.State != "" {
			a.State = ""
			if other != a.Name {
				a.warning = "left as it is, being the same skill as " + other
			}
		}

		screenAdoption(ctx, s, a, opts.AllowHiddenText)
		if a.failure != "" {
			report.Failures = append(report.Failures, a.Name+": "+a.failure)
		}
		if a.warning != "" {
			report.Warnings = append(report.Warnings, a.Name+": "+a.warning)
		}

		if a.State != "" {
			a.Source = a.entry.Source.String()
			taken[id] = a.Name
			s.manifest.Skills[a.Name] = a.entry
			adopted = append(adopted, a)
			report.Skills = append(report.Skills, a.Imported)
		}
	}

	if len(adopted) == 0 {
		return report, nil
	}

	solved, err := s.resolve(ctx, graph.Request{})
	if err == nil {
		err = checkAllowed(s, &change{Result: solved, op: opImport})
	}
	if err == nil {
		err = s.trustPolicy().Enforce(ctx, solved.Lock)
	}
	if err == nil {
		err = screenImported(ctx, s, solved.Lock, opts.AllowHiddenText, report)
	}
	if err != nil || opts.DryRun {
		return report, err
	}

	notes, err := commitImport(ctx, s, adopted, solved)
	report.Warnings = append(report.Warnings, notes...)
	return report, err
}

// commitImport makes the whole import one transaction, and returns its warnings.
func commitImport(ctx context.Context, s *session, adopted []*adoption, solved *graph.Result) ([]string, error) {
	c := &change{Result: solved, op: opImport}
	files, err := changedFiles(s, c)
	if err != nil {
		return nil, err
	}

	before := lock.Lock{}
	maps.Copy(before, s.locked)
	c.adopted = map[string]install.Adoption{}
	for _, a := range adopted {
		adoption := install.Adoption{Older: a.State == ImportOlder, Spares: a.spares}
		if a.installed {
			adoption.Dir = a.dir
		}

		c.adopted[a.Name] = adoption
		before[a.Name] = c.Lock[a.Name] // as if shelf had installed it
	}

	s.locked = before

	plan, err := stage(ctx, s, c, install.Apply, nil)
	if err != nil {
		return nil, err
	}
	defer plan.Close()

	if err := plan.Commit(ctx, files); err != nil {
		return nil, err
	}
	return editNotes(plan.Plan), nil
}
