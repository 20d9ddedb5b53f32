package conversations

import (
	"github.com/shelf-skills/shelf/internal/agent/locate"

	"context"
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/dream"
)

// projectTranscripts finds the conversations whose text is the project's own,
// newest first, and names those that it leaves out.
func projectTranscripts(ctx context.Context, a *app.App, root string, dirs home.Dirs) ([]locate.File, error) {
	found, err := locate.Find(ctx, locate.Search{Project: root, Home: dirs.User, Cache: dirs.Cache})
	if err != nil {
		return nil, err
	}

	const shown = 5

	for _, unread := range found.Unread[:min(len(found.Unread), shown)] {
		a.Warn("skipped: %s", text.Line(unread.String()))
	}

	if more := len(found.Unread) - shown; more > 0 {
		a.Warn("skipped %d more that could not be read", more)
	}

	var own []locate.File
	doubted := map[string][]string{} // paths, by the reason
	for _, file := range found.Files {
		if file.Doubt == "" {
			own = append(own, file)
		} else if !file.SubAgent {
			doubted[file.Doubt] = append(doubted[file.Doubt], file.Path)
		}
	}

	for _, reason := range slices.Sorted(maps.Keys(doubted)) {
		a.Warn("skipped %s: %s; name a file to read it", text.Line(text.Some(doubted[reason], 2)), reason)
	}
	return own, nil
}

// Gather reads the transcripts at paths, or without any, the project's.
func Gather(ctx context.Context, a *app.App, root string, dirs home.Dirs, paths []string) ([]dream.Source, dream.Stats, error) {
	var files []locate.File
	var err error
	if len(paths) == 0 {
		files, err = projectTranscripts(ctx, a, root, dirs)
		if err != nil {
			return nil, dream.Stats{}, err
		}
	}

	for _, path := range paths {
		found, err := locate.Walk(dirs.Expand(path))
		if err != nil {
			return nil, dream.Stats{}, err
		}
		files = slices.Concat(files, found)
	}

	sources, stats, err := dream.Gather(ctx, files, dirs.Cache)
	a.WarnAll(stats.Failed)

	var incomplete []string
	for _, source := range sources {
		if source.Skipped != "" {
			incomplete = append(incomplete, app.ShortPath(source.File)+" ("+source.Skipped+")")
		}
	}

	if len(incomplete) > 0 {
		a.Warn("not read in full: %s", text.Line(text.Some(incomplete, 3)))
	}
	return sources, stats, err
}
