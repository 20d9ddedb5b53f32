package catalog

import (
	"encoding/json"
	"log/slog"
	"os"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

const savedVersion = 1

// saved is a folder's summaries on disk. Each counts only while its repository's stamp holds.
type saved struct {
	Version int
	Skills  []savedSkill
}

type savedSkill struct {
	Summary
	Layer string
	Stamp fsx.Stamp
}

// load ignores a file that is missing, damaged or of another version.
func (l *Library) load() {
	var file saved
	if data, err := os.ReadFile(l.cacheFile); err != nil || json.Unmarshal(data, &file) != nil || file.Version != savedVersion {
		return
	}

	for _, each := range file.Skills {
		each.layer = each.Layer
		l.records[each.Repository] = record{stamp{index: each.Stamp}, &each.Summary}
	}

	l.stale = true
}

func (l *Library) save() {
	l.mu.Lock()
	if l.cacheFile == "" || !l.unsaved {
		l.mu.Unlock()
		return
	}

	file := saved{Version: savedVersion}
	for _, record := range l.records {
		if record.summary != nil {
			file.Skills = append(file.Skills, savedSkill{*record.summary, record.summary.layer, record.stamp.index})
		}
	}

	l.unsaved = false
	l.mu.Unlock()
	data, err := json.Marshal(file)
	if err == nil {
		err = fsx.WriteCache(l.cacheFile, data)
	}
	if err != nil {
		slog.Warn("cannot save the summaries, so the next start will be slower", "error", err)
	}
}
