package memory

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/gitx"
	"github.com/shelf-skills/shelf/internal/base/secret"
)

// DefaultMaxAge is how long a memory may go unchanged before it counts as old.
const DefaultMaxAge = 180 * 24 * time.Hour

// The kinds of [Finding].
const (
	MissingFile = "missing_file"
	Duplicate   = "duplicate"
	Old         = "old"
	Secret      = "secret"
	Unreadable  = "unreadable"
)

// A Finding is a reason to look at a memory again.
type Finding struct {
	Kind    string `json:"kind"`
	Name    string `json:"name,omitempty"`
	Path    string `json:"path,omitempty"`
	Other   string `json:"other,omitempty"` // the file that is gone, or the memory that this one repeats
	Message string `json:"message"`
}

// Check finds memories that name files which are gone, repeat another, hold a
// secret, or are older than maxAge (0 for [DefaultMaxAge]). It writes nothing.
// Organisation memories cannot be fixed here, so they only count as originals.
func (s *Store) Check(ctx context.Context, maxAge time.Duration) ([]Finding, error) {
	catalog := s.Scan()
	findings := []Finding{}
	for _, warning := range catalog.Warnings {
		findings = append(findings, Finding{Kind: Unreadable, Message: warning})
	}

	committed := s.commitTimes(ctx)
	originals := duplicates(catalog.Memories)
	missing := s.missingFiles(ctx, catalog.Memories)
	for _, m := range catalog.Memories {
		if m.Scope == Organisation {
			continue
		}

		report := func(kind, other, format string, args ...any) {
			findings = append(findings, Finding{kind, m.Name, m.Path, other, fmt.Sprintf(format, args...)})
		}
		for _, path := range missing[m.Path] {
			report(MissingFile, path, "names %s, which is not in the project", path)
		}

		if original, ok := originals[m.Path]; ok {
			report(Duplicate, original.Name, "says the same as %s", original.Name)
		}

		changed := m.Modified
		at, isCommitted := committed[filepath.Base(m.Path)]
		if isCommitted && m.Scope == Team && at.Before(changed) {
			changed = at
		}
		if time.Since(changed) > cmp.Or(maxAge, DefaultMaxAge) {
			report(Old, "", "has not changed since %s", changed.Format(time.DateOnly))
		}

		for _, found := range secret.Scan(m.Path, m.Data) {
			report(Secret, "", "line %d holds a secret (%s)", found.Line, found.Rule)
		}
	}

	return findings, ctx.Err()
}

// commitTimes returns when each of the team's unedited files was last committed, since
// a clone resets modification times. Outside a repository it is empty.
func (s *Store) commitTimes(ctx context.Context) map[string]time.Time {
	git := func(args ...string) []string {
		out, _ := gitx.Command(ctx, s.folder(Team), append(args, "--name-only", "--relative", "-z", "--", ".")...).Output()
		return strings.Split(string(out), "\x00")
	}

	times := map[string]time.Time{}
	var at time.Time
	for _, record := range git("log", "--no-show-signature", "--format=/%ct") {
		record = strings.TrimPrefix(record, "\n")
		if stamp, ok := strings.CutPrefix(record, "/"); ok {
			seconds, _ := strconv.ParseInt(stamp, 10, 64)
			at = time.Unix(seconds, 0).UTC()
		} else if at.After(times[record]) {
			times[record] = at
		}
	}

	for _, edited := range git("diff", "HEAD") {
		delete(times, edited)
	}
	return times
}
