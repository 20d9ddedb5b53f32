package server

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	oci "cuelabs.dev/go/oci/ociregistry"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/server/catalog"
)

const (
	journalVersion = 1
	yankPrefix     = "yanked-"
)

// A journal records who changed what. An event is flushed before its change is
// made, so a crash can leave a line without a change, but never the reverse.
type journal struct {
	path string
	log  *slog.Logger

	mu           sync.Mutex
	publications map[manifestID]catalog.Publication
}

type event struct {
	Version    int        `json:"version"`
	Time       time.Time  `json:"time"`
	Who        string     `json:"who"`
	From       string     `json:"from"`
	Action     string     `json:"action"`
	Repository string     `json:"repository"`
	Tag        string     `json:"tag,omitempty"`
	Digest     oci.Digest `json:"digest"`
	Reason     string     `json:"reason,omitempty"`
	Recalled   bool       `json:"recalled,omitempty"`
}

func (j *journal) pushed(ctx context.Context, repository, tag string, id oci.Digest, annotations map[string]string) error {
	e := event{Action: "push", Repository: repository, Tag: tag, Digest: id}
	if version, ok := strings.CutPrefix(tag, yankPrefix); ok && versionIn(repository, version) != "" {
		e.Action, e.Reason = "unyank", annotations["shelf.reason"]
		if annotations["shelf.yanked"] == "true" {
			e.Action = "yank"
			e.Recalled = annotations["shelf.recalled"] == "true"
		}
	} else if versionIn(repository, tag) != "" {
		e.Action = "publish"
	}
	return j.record(ctx, e)
}

// record opens the file each time, so that it can be rotated by renaming.
func (j *journal) record(ctx context.Context, e event) error {
	who := callerOf(ctx)
	e.Version, e.Time, e.Who, e.From = journalVersion, time.Now().UTC(), who.name(), who.address
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(j.path), 0o755); err != nil {
		return err
	}

	existed := fsx.Exists(j.path)
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}

	_, err = file.Write(append(line, '\n'))
	err = errors.Join(err, file.Sync(), file.Close())
	if err == nil && !existed {
		err = fsx.SyncDir(filepath.Dir(j.path))
	}
	if err == nil {
		j.remember(e)
		j.log.InfoContext(ctx, e.Action, "who", e.Who, "repository", e.Repository, "tag", e.Tag, "digest", e.Digest)
	}
	return err
}
