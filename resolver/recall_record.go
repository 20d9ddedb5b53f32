package resolver

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/filelock"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

const recallsVersion = 1

// knownRecalls are those that this user has heard of, in any project. They keep a
// harmful version from coming back out of the cache while its registry is not asked.
type knownRecalls struct {
	Version int                          `json:"version"`
	Reasons map[string]map[string]string `json:"reasons"` // by source, then by version
}

func recallsPath(dirs home.Dirs) string { return filepath.Join(dirs.Data, "recalls.json") }

// readRecalls returns an empty record if the file cannot be read.
func readRecalls(dirs home.Dirs) knownRecalls {
	const maxSize = 16 << 20

	var known knownRecalls
	data, err := fsx.ReadFile(recallsPath(dirs), maxSize)
	readable := err == nil && json.Unmarshal(data, &known) == nil
	if !readable || known.Version != recallsVersion || known.Reasons == nil {
		return knownRecalls{Version: recallsVersion, Reasons: map[string]map[string]string{}}
	}
	return known
}

// recordRecalls stores what the sources of these skills have answered. All projects
// share the file, so it is read again under a lock.
func recordRecalls(ctx context.Context, s *session, skills lock.Lock) error {
	if err := os.MkdirAll(s.dirs.Data, 0o700); err != nil {
		return err
	}

	wait, cancel := context.WithTimeout(ctx, withdrawWait)
	defer cancel()
	held, err := filelock.Acquire(wait, recallsPath(s.dirs)+".lock", filelock.Options{})
	if err != nil {
		return err
	}
	defer held.Release()

	known := readRecalls(s.dirs)
	known.learn(s.from, skills)
	data, err := json.Marshal(known)
	if err != nil {
		return err
	}
	return fsx.WriteFile(recallsPath(s.dirs), data, 0o600)
}

// learn takes in what the sources of these skills have answered, and reports whether any of it is new.
func (k knownRecalls) learn(from *source.Sources, skills lock.Lock) bool {
	changed := false
	for _, entry := range skills {
		if !from.KnowsYanks(entry.Source) {
			continue
		}

		reasons := map[string]string{}
		for _, yanked := range from.Yanked(entry.Source) {
			if yanked.Recalled {
				reasons[yanked.Version] = yanked.Reason
			}
		}

		id := answererOf(from, entry)
		changed = changed || !maps.Equal(reasons, k.Reasons[id])
		if len(reasons) == 0 {
			delete(k.Reasons, id)
		} else {
			k.Reasons[id] = reasons
		}
	}
	return changed
}

// among picks out the skills that are at a recalled version, by name.
func (k knownRecalls) among(from *source.Sources, skills lock.Lock) map[string]registry.Version {
	if len(k.Reasons) == 0 {
		return nil
	}

	recalled := map[string]registry.Version{}
	for name, entry := range skills {
		if !entry.Traits().Registry {
			continue
		}

		for _, id := range []string{answererOf(from, entry), from.ID(entry.Source)} {
			if reason, ok := k.Reasons[id][entry.Version]; ok {
				recalled[name] = registry.Version{Version: entry.Version, Yanked: true, Recalled: true, Reason: reason}
			}
		}
	}
	return recalled
}

// answererOf identifies the repository that is asked about a skill. A mirror's
// answers are kept apart, so that one that lags cannot lift its source's recall.
func answererOf(from *source.Sources, entry lock.Entry) string {
	asked, _ := from.ReadFrom(entry.Source) // a bad mirror is reported where it is read
	return from.ID(asked)
}
