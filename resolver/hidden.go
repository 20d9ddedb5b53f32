package resolver

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/hidden"
	"github.com/shelf-skills/shelf/resolver/internal/adopt"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/skill"
)

// hiddenText describes what a skill's files hide from a reviewer, or is "".
func hiddenText(name string, files []skill.File) string {
	var findings []hidden.Finding
	for _, file := range files {
		findings = append(findings, hidden.Concealed(file.Path, file.Data)...)
	}

	if len(findings) == 0 {
		return ""
	}
	return hidden.Describe(name, "", findings)
}

// checkHiddenText refuses a change that locks a version with hidden text. A
// version that was locked already, or is allowed, draws the same message as a note.
func (s *session) checkHiddenText(ctx context.Context, c *change, outcomes map[string]install.Outcome) error {
	firstInstall := !fsx.Exists(s.historyPath()) // a clone may bring its skills in place
	names := slices.DeleteFunc(c.Lock.Names(), func(name string) bool {
		untouched := len(outcomes[name].Drift) == 0 && !c.named[name] && sameContent(s.locked[name], c.Lock[name])
		return untouched && !firstInstall
	})

	descriptions, errs := make([]string, len(names)), make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			descriptions[i], errs[i] = s.hiddenTextOf(ctx, c, name)
			return nil
		})
	}

	_ = group.Wait() // each error is kept with its skill

	if strings.Join(descriptions, "") == "" && !slices.ContainsFunc(errs, func(err error) bool { return err != nil }) {
		return nil
	}

	// s.locked may have been adjusted since, to take over a folder.
	asRead, err := lock.Parse(s.lockFile.Data)
	if err != nil {
		return err
	}

	var refused []string
	for i, name := range names {
		accepted := c.AllowHiddenText || sameContent(asRead[name], c.Lock[name])
		switch {
		case errs[i] != nil && !accepted && c.Lock[name].Hash != "":
			return fmt.Errorf("%s: %w", name, errs[i])
		case errs[i] != nil:
			c.notes = append(c.notes, fmt.Sprintf("%s could not be checked for hidden text: %v", name, errs[i]))
		case descriptions[i] == "":
		case accepted:
			c.notes = append(c.notes, descriptions[i])
		default:
			refused = append(refused, descriptions[i])
		}
	}

	if len(refused) > 0 {
		return hidden.Refuse(strings.Join(refused, "\n"))
	}
	return nil
}

// sameContent goes by the source for a linked skill, which has no hash.
func sameContent(old, entry lock.Entry) bool {
	return old.Hash == entry.Hash && (entry.Hash != "" || old.Source == entry.Source)
}

func (s *session) hiddenTextOf(ctx context.Context, c *change, name string) (string, error) {
	if stored, fetched := c.hiddenText.Load(name); fetched {
		description, _ := stored.(string)
		return description, nil
	}

	// A locked copy that is in place needs no network, so it is read there.
	entry := c.Lock[name]
	if entry.Hash != "" && sameContent(s.locked[name], entry) {
		files, _, err := adopt.Read(s.layout.Home(name, s.shelved[name]))
		return hiddenText(name, files), err
	}

	bundle, err := s.fetch(ctx, name, entry)
	if err != nil {
		return "", err
	}
	return hiddenText(name, bundle.Files), nil
}

// screenAdoption leaves out a skill whose folder or source hides text, so that
// the import of the others goes on.
func (s *session) screenAdoption(ctx context.Context, a *adoption, allowed bool) {
	if a.State == "" {
		return
	}

	description, err := s.hiddenTextOfAdoption(ctx, a)
	switch {
	case err != nil:
		a.State, a.failure = "", "not imported: "+err.Error()
	case description == "":
	case allowed:
		a.warning = strings.TrimSpace(a.warning + "\n" + description)
	default:
		a.State, a.failure = "", "not imported: "+withHint(hidden.Refuse(description))
	}
}

func (s *session) hiddenTextOfAdoption(ctx context.Context, a *adoption) (string, error) {
	if a.dir != "" {
		files, _, err := adopt.Read(a.dir)
		if err != nil {
			return "", err
		}

		description := hiddenText(a.Name, files)
		if description != "" || a.State == ImportSame || a.State == ImportInPlace {
			return description, nil
		}
	}

	release, err := s.from.Release(ctx, a.entry.Source, a.entry.Track, "")
	if err != nil {
		return "", err
	}

	bundle, err := s.from.Fetch(ctx, a.entry.Source, a.entry.Ref, release.Pin, a.Name)
	if err != nil {
		return "", err
	}
	return hiddenText(a.Name, bundle.Files), nil
}

// screenImported checks whatever else an import locks, such as what the adopted skills require.
func (s *session) screenImported(ctx context.Context, solved lock.Lock, allowed bool, report *ImportReport) error {
	for _, name := range solved.Names() {
		adopted := slices.ContainsFunc(report.Skills, func(imported Imported) bool { return imported.Name == name })
		if adopted || sameContent(s.locked[name], solved[name]) {
			continue
		}

		bundle, err := s.fetch(ctx, name, solved[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}

		description := hiddenText(name, bundle.Files)
		if description == "" {
			continue
		}
		if !allowed {
			return hidden.Refuse(description)
		}

		report.Warnings = append(report.Warnings, description)
	}
	return nil
}

// withHint is for an error that is reported as text, among others.
func withHint(err error) string {
	return strings.TrimSpace(err.Error() + "\n" + fault.Hint(err))
}
