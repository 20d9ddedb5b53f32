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
)

const (
	historyVersion = 1
	restoreWait    = 200 * time.Millisecond
)

// installedBefore is what one user has installed in one project. It lives in the
// user's data folder, where no clone or pull can write.
type installedBefore struct {
	Version int                 `json:"version"`
	Mirrors []string            `json:"mirrors"`
	Skills  map[string][]string `json:"skills"` // by name, each identity that it has had
}

func (s *session) historyPath() string {
	return filepath.Join(s.dirs.Project(s.root), "installed.json")
}

// readHistory trusts nothing of a record that it cannot read.
func (s *session) readHistory() installedBefore {
	var h installedBefore
	data, err := fsx.ReadFile(s.historyPath(), 64<<20)
	if err != nil || json.Unmarshal(data, &h) != nil || h.Version != historyVersion || h.Skills == nil {
		return installedBefore{Version: historyVersion, Skills: map[string][]string{}}
	}
	return h
}

func (s *session) identity(entry lock.Entry, shelved bool) string {
	content := entry.Hash
	if content == "" {
		content = s.from.Linked(entry.Source)
	}
	return fmt.Sprintf("%s shelved=%t", content, shelved)
}

func (s *session) remember(installed lock.Lock) error {
	h, changed := s.readHistory(), false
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
		h.Skills[name] = add(h.Skills[name], s.identity(entry, shelved[name]))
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

// Restore puts back, from the cache, missing skills that this user has installed
// in this project before, and names the others that are not as locked. It uses
// no network, only fills empty places, and fails if the project stays busy.
func (p *Project) Restore(ctx context.Context) (restored, notRestored []string, err error) {
	wait, cancel := context.WithTimeout(ctx, restoreWait)
	defer cancel()
	s, err := p.begin(wait, access{readOnly: true, offline: true})
	if err != nil {
		return nil, nil, fmt.Errorf("opening the project: %w", err)
	}
	defer s.close()

	c := &change{Result: &graph.Result{Lock: s.locked}}
	look, err := s.prepare(ctx, c, install.Look)
	if err != nil {
		return nil, nil, err
	}
	defer look.Close()

	h, outcomes, chosen := s.readHistory(), look.Outcomes(), map[string]bool{}
	safe := !fsx.Exists(s.journal()) && !slices.ContainsFunc(s.layout.Mirrors, func(m install.Mirror) bool { return !slices.Contains(h.Mirrors, m.Dir) })
	fills := func(o install.Outcome) bool { return safe && o.Absent > 0 && o.Absent == len(o.Drift) && !o.Edited }
	for _, name := range s.locked.Names() {
		entry := s.locked[name]
		if len(outcomes[name].Drift) == 0 {
			continue
		}

		known := fills(outcomes[name]) && slices.Contains(h.Skills[name], s.identity(entry, s.shelved[name]))
		if known && s.enforceTrust(ctx, lock.Lock{name: entry}) == nil && (s.from.Cache.Get(entry.Hash, name) != nil || (entry.Hash == "" && fsx.Exists(s.from.Linked(entry.Source)))) {
			chosen[name] = true
		} else {
			notRestored = append(notRestored, name)
		}
	}

	if len(h.Skills) > 0 && fills(outcomes[builtin.Name]) {
		chosen[builtin.Name] = true
	}
	if len(chosen) == 0 {
		return nil, notRestored, nil
	}

	c.only = chosen
	plan, err := s.prepare(ctx, c, install.Apply)
	if err != nil {
		return nil, notRestored, err
	}
	defer plan.Close()

	if err := plan.Commit(ctx, nil); err != nil {
		return nil, notRestored, err
	}
	return slices.Sorted(maps.Keys(chosen)), notRestored, nil
}
