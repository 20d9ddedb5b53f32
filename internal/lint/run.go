package lint

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"

	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/outside"
	"github.com/shelf-skills/shelf/skill"
)

// Options say what [Run] may change.
type Options struct {
	Fix    bool
	DryRun bool // list the fixes, and make none
}

// A Report is what [Run] found.
type Report struct {
	Skills   int       `json:"skills"`
	Sets     int       `json:"sets,omitempty"`
	Errors   int       `json:"errors"`
	Warnings int       `json:"warnings"`
	Notes    int       `json:"notes"`
	Findings []Finding `json:"findings"` // those that remain
	Fixes    []Finding `json:"fixes"`    // each message says what was done, or would be
}

// Run checks the skill in dir, or every skill beneath it. dir may also name a
// SKILL.md. The findings' paths start with dir.
func Run(dir string, opts Options) (*Report, error) {
	isDocument := strings.EqualFold(filepath.Base(dir), skill.FileName) || filepath.Base(dir) == skill.SetFileName
	if info, err := os.Stat(dir); err == nil && !info.IsDir() && isDocument {
		dir = filepath.Dir(dir)
	}

	report := &Report{Findings: []Finding{}, Fixes: []Finding{}}
	if opts.Fix || opts.DryRun {
		if err := report.fix(dir, opts); err != nil {
			return nil, err
		}
	}

	tree, err := skill.OpenDir(dir)
	if err != nil {
		return nil, err
	}

	skills := tree.Skills()
	if len(skills) == 0 {
		return nil, fault.New(fault.NoSkill, "there is no %s in or under %s", skill.FileName, dir).
			WithHint("name a skill's folder, or make one with: shelf new NAME")
	}

	for _, found := range skills {
		if found.IsSet() {
			report.Sets++
		} else {
			report.Skills++
		}
	}

	results := make([][]Finding, len(skills))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4)) // each holds a whole skill in memory
	for i, found := range skills {
		group.Go(func() error {
			results[i] = prefixPaths(filepath.Join(dir, found.Dir), checkFound(tree, found, dir))
			return nil
		})
	}

	_ = group.Wait() // a failure is a finding
	report.addFindings(slices.Concat(results...))
	return report, nil
}

func (r *Report) fix(dir string, opts Options) error {
	tree, err := skill.OpenDir(dir)
	if err != nil {
		return err
	}

	for _, found := range tree.Skills() {
		bundle, err := tree.Load(found.Dir)
		if err != nil {
			continue // the check that follows reports it
		}

		plan := planRepair(bundle)
		if !opts.DryRun {
			document := filepath.Join(dir, filepath.FromSlash(found.Dir), bundle.Document)
			if err := plan.apply(document); err != nil {
				return fault.New(fault.Fix, "cannot fix %s: %w", document, err)
			}
		}

		r.Fixes = append(r.Fixes, prefixPaths(filepath.Join(dir, found.Dir), plan.fixes)...)
	}

	return nil
}

// checkFound runs [Check], and adds the findings that depend on the skill's location.
func checkFound(tree *skill.Tree, found skill.Found, root string) []Finding {
	bundle, err := tree.Load(found.Dir)
	if err != nil {
		message := err.Error()
		if hint := fault.Hint(err); hint != "" {
			message += "; " + hint
		}
		return []Finding{{Level: Error, Code: "unreadable", File: ".", Message: message}}
	}

	c := checker{Bundle: bundle, findings: checkIn(bundle, outside.OnDisk(filepath.Join(root, found.Dir)))}
	if isBuiltin(bundle) {
		c.findings = slices.DeleteFunc(c.findings, func(f Finding) bool { return f.Code == "name-reserved" })
	}

	for _, fix := range planRepair(bundle).fixes {
		for i, f := range c.findings {
			c.findings[i].Fixable = f.Fixable || (f.Code == fix.Code && f.Line == fix.Line)
		}
	}

	line := c.Fields.Get("name").Line
	if full, err := filepath.Abs(filepath.Join(root, found.Dir)); err == nil && skill.SafeName(c.Name) && !c.IsSet() {
		if folder := filepath.Base(full); norm.NFKC.String(folder) != norm.NFKC.String(c.Name) {
			c.add(Warning, "name-folder", c.Document, line, "the name is %s but the folder is %s; agents differ on which they use", c.Name, folder)
		}
	}

	if found.DuplicateOf != "" {
		c.add(Warning, "duplicate-name", c.Document, line, "the skill in %s has the same name, and is the one that gets installed", found.DuplicateOf)
	}
	return c.findings
}

// isBuiltin reports whether this is the skill that shelf itself puts in a
// project, under the name that is reserved for it.
func isBuiltin(bundle *skill.Bundle) bool {
	if bundle.Name != builtin.Name {
		return false
	}

	return slices.ContainsFunc(bundle.Files, func(file skill.File) bool {
		return file.Path == bundle.Document && builtin.Unedited(file.Data)
	})
}

func prefixPaths(dir string, findings []Finding) []Finding {
	for i := range findings {
		findings[i].File = path.Join(filepath.ToSlash(dir), findings[i].File)
	}
	return findings
}

func (r *Report) addFindings(findings []Finding) {
	sortFindings(findings)
	counts := map[Level]int{}
	seen := map[Finding]bool{} // a nested skill's files are its parent's too
	for _, finding := range findings {
		if !seen[finding] {
			seen[finding] = true
			counts[finding.Level]++
			r.Findings = append(r.Findings, finding)
		}
	}

	r.Errors, r.Warnings, r.Notes = counts[Error], counts[Warning], counts[Note]
}
