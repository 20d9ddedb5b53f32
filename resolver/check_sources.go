package resolver

import (
	"context"
	"fmt"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
)

// checkSourcesOnDisk fails if a locked folder or archive has changed or is gone.
// The cache hides that here, but no one else could install the lock.
func (s *session) checkSourcesOnDisk(ctx context.Context, locked lock.Lock) error {
	var faults, names []string
	for _, name := range locked.Names() {
		entry := locked[name]
		err := s.from.VerifyOnDisk(ctx, entry.Source, entry.Pin)
		if err != nil {
			faults = append(faults, fmt.Sprintf("%s, from %s: %v", name, entry.Source, err))
			names = append(names, text.ShellWord(name))
		}
	}

	if len(faults) == 0 {
		return nil
	}

	return fault.Check(fault.StaleLock, "a fresh install of %s would fail:\n%s", lock.FileName, strings.Join(faults, "\n")).
		WithHint("put the source back as it was, or lock what is there now: shelf update %s", strings.Join(names, " "))
}
