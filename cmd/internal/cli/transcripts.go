package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// projectTranscripts finds the conversations whose text is the project's own,
// newest first, and names those that it leaves out.
func (a *app) projectTranscripts(ctx context.Context, root string, dirs home.Dirs) ([]transcript.File, error) {
	found, err := transcript.Locate(ctx, transcript.Search{Project: root, Home: dirs.User, Cache: dirs.Cache})
	if err != nil {
		return nil, err
	}

	const shown = 5

	for _, unread := range found.Unread[:min(len(found.Unread), shown)] {
		a.warn("skipped: %s", text.Line(unread.String()))
	}

	if more := len(found.Unread) - shown; more > 0 {
		a.warn("skipped %d more that could not be read", more)
	}

	var own []transcript.File
	doubted := map[string][]string{} // paths, by the reason
	for _, file := range found.Files {
		if file.Doubt == "" {
			own = append(own, file)
		} else if !file.SubAgent {
			doubted[file.Doubt] = append(doubted[file.Doubt], file.Path)
		}
	}

	for _, reason := range slices.Sorted(maps.Keys(doubted)) {
		a.warn("skipped %s: %s; name a file to read it", text.Line(text.Some(doubted[reason], 2)), reason)
	}
	return own, nil
}
