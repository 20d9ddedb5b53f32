package history

import (
	"context"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// WriteAll makes changes that belong together. It refuses them all before it
// makes any, and [Store.Undo] takes them back as one.
func (s *Store) WriteAll(ctx context.Context, changes []Change) error {
	var names []string
	for _, change := range changes {
		f, err := s.writable(ctx, change.Path)
		if err != nil {
			return err
		}
		if err := f.checkContent(change.Data); err != nil {
			return err
		}

		current, hash, err := f.read()
		if err != nil {
			return err
		}
		if hash != change.IfHash {
			return fault.New(fault.Stale, "%w", &StaleError{f.name, hash, current}).
				WithHint("make the change again on the current text")
		}

		names = append(names, f.name)
	}

	for _, change := range changes {
		if len(names) > 1 {
			change.together = names
		}
		if _, err := s.Write(ctx, change); err != nil {
			return err
		}
	}
	return nil
}

// Undo rolls a file back to its previous version, and with it the others that
// the same edit changed, unless they have changed since. It returns their names.
func (s *Store) Undo(ctx context.Context, change Change) (restored Version, others []string, err error) {
	change.together, err = s.lastTogether(change.Path)
	if err != nil {
		return restored, nil, err
	}

	if restored, err = s.Rollback(ctx, change, Previous); err != nil {
		return restored, nil, err
	}

	for _, name := range change.together {
		together, err := s.lastTogether(name)
		if err != nil {
			return restored, others, err
		}
		if name == change.Path || !slices.Equal(together, change.together) {
			continue
		}

		if _, err := s.Rollback(ctx, Change{Path: name, together: together}, Previous); err != nil {
			return restored, others, err
		}

		others = append(others, name)
	}

	return restored, others, nil
}

func (s *Store) lastTogether(path string) ([]string, error) {
	versions, err := s.History(path)
	if err != nil || len(versions) == 0 {
		return nil, err
	}
	return versions[len(versions)-1].Together, nil
}
