package resolver

import (
	"context"
	"errors"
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
	"github.com/shelf-skills/shelf/resolver/internal/install/download"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
)

// checkHiddenText refuses a change that locks a version with hidden text. A
// version that was locked already, or is allowed, gets the same message as a warning.
func checkHiddenText(ctx context.Context, s *session, c *change, outcomes map[string]install.Outcome) (notes []string, err error) {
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
			descriptions[i], errs[i] = hiddenTextOf(ctx, s, name, c.Lock[name], outcomes[name].Download)
			return nil
		})
	}

	_ = group.Wait() // each error is kept with its skill

	nothingFound := strings.Join(descriptions, "") == "" && errors.Join(errs...) == nil
	if nothingFound {
		return nil, nil
	}

	// s.locked may have been adjusted since, to take over a folder.
	asRead, err := lock.Parse(s.lockFile.Data)
	if err != nil {
		return nil, err
	}

	var refused []string
	for i, name := range names {
		accepted := c.AllowHiddenText || sameContent(asRead[name], c.Lock[name])
		switch {
		case errs[i] != nil && !accepted && c.Lock[name].Hash != "":
			return nil, fmt.Errorf("%s: %w", name, errs[i])
		case errs[i] != nil:
			notes = append(notes, fmt.Sprintf("%s could not be checked for hidden text: %v", name, errs[i]))
		case descriptions[i] == "":
		case accepted:
			notes = append(notes, descriptions[i])
		default:
			refused = append(refused, descriptions[i])
		}
	}

	if len(refused) > 0 {
		return nil, hidden.Refuse(strings.Join(refused, "\n"))
	}
	return notes, nil
}

// sameContent goes by the source for a linked skill, which has no hash.
func sameContent(old, entry lock.Entry) bool {
	if entry.Hash == "" {
		return old.Hash == "" && old.Source == entry.Source
	}
	return old.Hash == entry.Hash
}

// hiddenTextOf reads a skill only if staging did not download it.
func hiddenTextOf(ctx context.Context, s *session, name string, entry lock.Entry, downloaded *download.Findings) (string, error) {
	if downloaded != nil {
		return downloaded.HiddenText, nil
	}

	// A locked copy that is in place needs no network, so it is read there.
	if entry.Hash != "" && sameContent(s.locked[name], entry) {
		files, _, err := adopt.Read(s.layout.Home(name, s.shelved[name]))
		return download.HiddenText(name, files), err
	}

	bundle, err := s.fetch(ctx, name, entry)
	if err != nil {
		return "", err
	}
	return download.HiddenText(name, bundle.Files), nil
}

// screenAdoption leaves out a skill whose folder or source hides text, so that
// the import of the others goes on.
func screenAdoption(ctx context.Context, s *session, a *adoption, allowed bool) {
	if a.State == "" {
		return
	}

	description, err := hiddenTextOfAdoption(ctx, s, a)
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

func hiddenTextOfAdoption(ctx context.Context, s *session, a *adoption) (string, error) {
	if a.dir != "" {
		files, _, err := adopt.Read(a.dir)
		if err != nil {
			return "", err
		}

		description := download.HiddenText(a.Name, files)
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
	return download.HiddenText(a.Name, bundle.Files), nil
}

// screenImported checks whatever else an import locks, such as what the adopted skills require.
func screenImported(ctx context.Context, s *session, solved lock.Lock, allowed bool, report *ImportReport) error {
	for _, name := range solved.Names() {
		adopted := slices.ContainsFunc(report.Skills, func(imported Imported) bool { return imported.Name == name })
		if adopted || sameContent(s.locked[name], solved[name]) {
			continue
		}

		bundle, err := s.fetch(ctx, name, solved[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}

		description := download.HiddenText(name, bundle.Files)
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
