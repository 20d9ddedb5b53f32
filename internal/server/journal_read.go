package server

import (
	"bufio"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/internal/server/token"
)

// maxJournalLine allows for a yank's reason that fills a manifest, escaped.
const maxJournalLine = 32 << 20

type manifestID struct{ repository, digest string }

// openJournal reads who published what. A journal that cannot be read costs only those names.
func openJournal(path string, log *slog.Logger) *journal {
	j := &journal{path: path, log: log, publications: map[manifestID]catalog.Publication{}}

	err := j.replay()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Warn("cannot read the journal, so the page may not name publishers", "error", err)
	}
	return j
}

func (j *journal) replay() error {
	file, err := os.Open(j.path)
	if err != nil {
		return err
	}
	defer file.Close()

	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxJournalLine)
	for lines.Scan() {
		var e event
		damaged := json.Unmarshal(lines.Bytes(), &e) != nil // a crash can cut a line short
		if !damaged && e.Version == journalVersion {
			j.remember(e)
		}
	}
	return lines.Err()
}

// remember keeps the first publication of a manifest: pushing it again changes nothing.
func (j *journal) remember(e event) {
	if e.Action != "publish" {
		return
	}

	publication := catalog.Publication{Time: e.Time}
	if e.Who != token.AnonymousName {
		publication.Who = e.Who
	}

	j.mu.Lock()
	defer j.mu.Unlock()

	id := manifestID{e.Repository, string(e.Digest)}
	if _, known := j.publications[id]; !known {
		j.publications[id] = publication
	}
}

func (j *journal) publication(repository, digest string) (catalog.Publication, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()

	publication, ok := j.publications[manifestID{repository, digest}]
	return publication, ok
}
