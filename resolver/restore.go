package resolver

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

const (
	historyVersion = 1
	restoreWait    = 200 * time.Millisecond
)

// Restore puts back, from the cache, missing skills that this user has installed
// in this project before, in any worktree, and names the others that are not as
// locked. It uses no network, only fills empty places, and fails if the project stays busy.
func (p *Project) Restore(ctx context.Context) (restored, notRestored []string, err error) {
	wait, cancel := context.WithTimeout(ctx, restoreWait)
	defer cancel()
	s, err := p.begin(wait, access{readOnly: true, offline: true})
	if err != nil {
		return nil, nil, fmt.Errorf("opening the project: %w", err)
	}
	defer s.close()

	c := &change{Result: &graph.Result{Lock: s.locked}, op: opRestore}
	look, err := stage(ctx, s, c, install.Look, nil)
	if err != nil {
		return nil, nil, err
	}
	defer look.Close()

	h := s.historyInAllWorktrees()
	interrupted := fsx.Exists(s.journal())
	newAgent := slices.ContainsFunc(s.layout.Mirrors, func(m install.Mirror) bool { return !slices.Contains(h.Mirrors, m.Dir) })
	safe := !interrupted && !newAgent

	allowed, err := s.restrict()
	if err != nil {
		return nil, nil, err
	}

	outcomes := look.Outcomes()
	recalled := readRecalls(s.dirs).among(s.from, s.locked)
	chosen := map[string]bool{}
	for _, name := range s.locked.Names() {
		entry := s.locked[name]
		if len(outcomes[name].Drift) == 0 {
			continue
		}

		known := safe && onlyMissing(outcomes[name]) && slices.Contains(h.Skills[name], identity(s.from, entry, s.shelved[name]))
		trusted := known && allowed.check(entry.Source) == nil && s.trustPolicy().Enforce(ctx, lock.Lock{name: entry}) == nil
		_, isRecalled := recalled[name]
		if trusted && !isRecalled && availableOffline(s.from, name, entry) {
			chosen[name] = true
		} else {
			notRestored = append(notRestored, name)
		}
	}

	if len(h.Skills) > 0 && safe && onlyMissing(outcomes[builtin.Name]) {
		chosen[builtin.Name] = true
	}
	if len(chosen) == 0 {
		return nil, notRestored, nil
	}

	c.only = chosen
	plan, err := stage(ctx, s, c, install.Apply, nil)
	if err != nil {
		return nil, notRestored, err
	}
	defer plan.Close()

	if err := plan.Commit(ctx, nil); err != nil {
		return nil, notRestored, err
	}
	return slices.Sorted(maps.Keys(chosen)), notRestored, nil
}

// onlyMissing reports whether installing a skill would just fill empty places.
func onlyMissing(o install.Outcome) bool {
	return o.Absent > 0 && o.Absent == len(o.Drift) && !o.Edited
}

func availableOffline(from *source.Sources, name string, entry lock.Entry) bool {
	if from.Cache.Get(entry.Hash, name) != nil {
		return true
	}
	return entry.Hash == "" && fsx.Exists(from.Linked(entry.Source))
}

// installedBefore is what one user has installed in one project. It lives in the
// user's data folder, where no clone or pull can write.
type installedBefore struct {
	Version int                 `json:"version"`
	Mirrors []string            `json:"mirrors"`
	Skills  map[string][]string `json:"skills"` // by name, each identity that it has had
}

func (p *Project) historyPath() string {
	return filepath.Join(p.dirs.Project(p.root), "installed.json")
}

// readHistory returns an empty record if the file cannot be read.
func readHistory(path string) installedBefore {
	var h installedBefore
	data, err := fsx.ReadFile(path, 64<<20)
	if err != nil || json.Unmarshal(data, &h) != nil || h.Version != historyVersion || h.Skills == nil {
		return installedBefore{Version: historyVersion, Skills: map[string][]string{}}
	}
	return h
}

// identity is equal for two entries that install the same content in the same place.
func identity(from *source.Sources, entry lock.Entry, shelved bool) string {
	content := entry.Hash
	if content == "" {
		content = from.Linked(entry.Source)
	}
	return fmt.Sprintf("%s shelved=%t", content, shelved)
}

// recordInstalled notes what was installed, so that [Project.Restore] may put it back.
func recordInstalled(s *session, installed lock.Lock) error {
	h, changed := readHistory(s.historyPath()), false
	add := func(list []string, item string) []string {
		if slices.Contains(list, item) {
			return list
		}

		changed = true
		return append(list, item)
	}

	for _, mirror := range s.layout.Mirrors {
		h.Mirrors = add(h.Mirrors, mirror.Dir)
	}

	shelved := graph.Shelved(s.manifest.Skills, installed)
	for name, entry := range installed {
		h.Skills[name] = add(h.Skills[name], identity(s.from, entry, shelved[name]))
	}

	for name := range s.locked {
		if _, kept := installed[name]; !kept {
			delete(h.Skills, name)
			changed = true
		}
	}

	if !changed {
		return nil
	}

	data, err := json.Marshal(h)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.historyPath()), 0o700); err != nil {
		return err
	}
	return fsx.WriteFile(s.historyPath(), data, 0o600)
}
