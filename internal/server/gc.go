package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

// Collect removes abandoned uploads, and blobs that no manifest needs, that were
// last written longer ago than age. It is safe while the folder is in use.
func Collect(ctx context.Context, dir string, age time.Duration, dryRun bool) (ocilayout.Garbage, error) {
	var garbage ocilayout.Garbage
	before := time.Now().Add(-age)
	names, err := ocilayout.Find(dir, true)
	if err != nil {
		return garbage, fmt.Errorf("reading the registry %s: %w", dir, err)
	}

	problems := []error{garbage.Sweep(uploadsIn(dir), before, dryRun, func(string) bool { return true })}
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return garbage, err
		}
		problems = append(problems, ocilayout.Layout(filepath.Join(dir, name)).Collect(ctx, before, dryRun, &garbage))
	}
	return garbage, errors.Join(problems...)
}
