package view

import (
	"net/http"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/base/page"
	"github.com/shelf-skills/shelf/resolver"
	"github.com/shelf-skills/shelf/skill"
)

// A skillRow is what is known of one skill that agents find here.
type skillRow struct {
	audit.Skill
	Locked  resolver.Status // zero unless it is in the project's lock
	Share   float64         // of the dearest skill's line, in percent
	LastDay string          // "" if no conversation was read

	Capabilities []skill.Capability
	Unread       error // why its capabilities are not known
}

// Kinds lists each kind of its capabilities once.
func (row skillRow) Kinds() []skill.CapabilityKind {
	var kinds []skill.CapabilityKind
	for _, capability := range row.Capabilities {
		kinds = append(kinds, capability.Kind)
	}
	return slices.Compact(kinds)
}

func skillRows(report *audit.Report, locked []resolver.Status) []skillRow {
	rows := make([]skillRow, len(report.Skills))

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, measured := range report.Skills {
		group.Go(func() error {
			rows[i], _ = readSkill(report, measured, locked)
			return nil
		})
	}

	_ = group.Wait() // each row holds its own error
	return rows
}

// readSkill returns no bundle if the skill's files cannot be read.
func readSkill(report *audit.Report, measured audit.Skill, locked []resolver.Status) (skillRow, *skill.Bundle) {
	row := skillRow{Skill: measured, Share: percent(measured.AlwaysOn, report.Skills[0].AlwaysOn)}
	if report.HasUsage() {
		row.LastDay = report.Usage.LastDay(measured)
	}

	i := slices.IndexFunc(locked, func(status resolver.Status) bool { return status.Name == measured.Name })
	if i >= 0 && measured.Scope == audit.ScopeProject {
		row.Locked = locked[i]
	}

	bundle, err := skill.LoadAsIs(filepath.Dir(measured.Path))
	if err != nil {
		row.Unread = err
		return row, nil
	}

	row.Capabilities = bundle.Capabilities()
	return row, bundle
}

type skillPage struct {
	frame
	Skill  skillRow
	File   string // from the project's root, if it is inside
	Bundle *skill.Bundle

	Edits       []page.Change
	LeftOut     []string // edits that no difference shows
	Gained      []skill.Capability
	EditsUnread error // why its edits are not known
}

// showSkill reads only a path that the audit lists.
func (s *site) showSkill(w http.ResponseWriter, r *http.Request) {
	project, err := s.project()
	if err != nil {
		s.fail(w, r, err)
		return
	}

	// The same options as the first page's, so that the two share their cached counts.
	var first contextPage
	if err := s.measure(&first, r, project); err != nil {
		s.fail(w, r, err)
		return
	}

	report := first.Report
	i := slices.IndexFunc(report.Skills, func(found audit.Skill) bool { return found.Path == r.FormValue("path") })
	if i < 0 {
		s.notFound(w, r)
		return
	}

	p := skillPage{frame: s.frame(tabContext, report.Skills[i].Name)}
	p.File = strings.TrimPrefix(report.Skills[i].Path, s.root+string(filepath.Separator))

	locked, err := project.List(r.Context())
	p.Skill, p.Bundle = readSkill(report, report.Skills[i], locked)

	var diffs []resolver.Diff
	if p.Skill.Locked.Edited {
		diffs, err = project.Diff(r.Context(), []string{p.Skill.Name}, resolver.DiffOptions{Offline: true})
	}

	p.EditsUnread = err
	for _, diff := range diffs {
		p.addEdits(diff)
	}
	s.render(w, r, http.StatusOK, "skill", p)
}

func (p *skillPage) addEdits(diff resolver.Diff) {
	p.Gained = append(p.Gained, diff.Gained...)
	p.LeftOut = append(p.LeftOut, diff.LeftOut...)

	for _, file := range diff.Files {
		change := page.Change{Path: file.Path, Notes: []string{"A binary file, which is not compared."}}
		if !file.Binary {
			change = page.Patch(file.Path, file.Patch)
		}

		change.Kind = file.Status
		p.Edits = append(p.Edits, change)
	}
}
