package catalog

import (
	"encoding/json"
	"hash/crc32"
	"log/slog"
	"os"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/rank"
)

const savedVersion = 2

// saved is a folder's summaries on disk. Each counts only while its repository's stamp holds.
type saved struct {
	Version  int
	Skills   []savedSkill // by position in Index
	Index    rank.Index
	Checksum uint32 // see [saved.checksum]
}

type savedSkill struct {
	Summary
	Layer    string
	Manifest string
	Partial  bool
	Stamp    fsx.Stamp
}

// checksum covers the index, which trusts its own bytes, and the skills that it numbers.
func (s *saved) checksum() uint32 {
	sum := crc32.ChecksumIEEE(s.Index)
	for _, each := range s.Skills {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(each.Repository+"\n"))
	}
	return sum
}

// load ignores a file that is missing, damaged or of another version.
func (l *Library) load() {
	data, err := os.ReadFile(l.cacheFile)
	if err != nil {
		return
	}

	var file saved
	err = json.Unmarshal(data, &file)
	if err != nil || file.Version != savedVersion || file.Checksum != file.checksum() {
		return
	}

	l.view = &view{main: segment{index: file.Index}}
	for _, each := range file.Skills {
		summary := each.Summary
		summary.layer, summary.manifest = each.Layer, each.Manifest

		loaded := record{stamp{index: each.Stamp}, &summary, &searchText{partial: each.Partial}}
		l.records[summary.Repository] = loaded
		l.view.main.records = append(l.view.main.records, loaded)
	}

	l.stale = true
}

func (l *Library) save() {
	l.mu.Lock()
	if l.cacheFile == "" || !l.unsaved {
		l.mu.Unlock()
		return
	}

	l.view, l.stale = l.view.next(l.records, 0), false
	file := saved{Version: savedVersion, Index: l.view.main.index}
	for _, now := range l.view.main.records {
		file.Skills = append(file.Skills, savedSkill{*now.summary, now.summary.layer, now.summary.manifest, now.text.partial, now.stamp.index})
	}

	l.unsaved = false
	l.mu.Unlock()

	file.Checksum = file.checksum()
	data, err := json.Marshal(file)
	if err == nil {
		err = fsx.WriteCache(l.cacheFile, data)
	}
	if err != nil {
		slog.Warn("cannot save the summaries, so the next start will be slower", "error", err)
	}
}
