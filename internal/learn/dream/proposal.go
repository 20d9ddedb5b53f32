package dream

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/memory/history"
)

const maxTargetSize = 4 << 20

// A Kind is the sort of pattern behind a proposal.
type Kind string

// The kinds. Contradictions are only found in stored queues.
const (
	KindCorrection    Kind = "correction"
	KindProcedure     Kind = "procedure"
	KindSkillEdit     Kind = "skill_edit"
	KindStale         Kind = "stale"
	KindDuplicate     Kind = "duplicate"
	KindContradiction Kind = "contradiction" // shown, and never a change
)

// A Quote is text that is at a line of a file.
type Quote struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Quote string `json:"quote"`
}

// A Proposal is a change to one file, with the reasons for it.
type Proposal struct {
	ID            string  `json:"id"`
	Key           string  `json:"key"` // names the pattern, whatever its evidence
	Kind          Kind    `json:"kind"`
	Target        string  `json:"target"` // from the project's root, or absolute if outside it
	Summary       string  `json:"summary"`
	Diff          string  `json:"diff"`
	BaseHash      string  `json:"base_hash,omitempty"`
	Delete        bool    `json:"delete,omitempty"`
	Conversations int     `json:"conversations"`
	Evidence      []Quote `json:"evidence"`
	Content       []byte  `json:"-"` // the whole target, once accepted
}

// newProposal starts a proposal that changes nothing yet.
// Its ID depends on kind and key alone.
func newProposal(kind Kind, key, summary string) Proposal {
	sum := sha256.Sum256([]byte(string(kind) + "\x00" + key))
	return Proposal{ID: hex.EncodeToString(sum[:4]), Key: key, Kind: kind, Summary: summary, Evidence: []Quote{}}
}

// Change makes p propose content for target, against what is there now. A nil
// content deletes it. target is absolute, or from root.
func (p *Proposal) Change(root, target string, content []byte) error {
	path := targetPath(root, target)
	base, hash, err := readTarget(path)
	if err != nil {
		return err
	}

	p.Target, p.BaseHash, p.Content, p.Delete = fromRoot(root, path), hash, content, content == nil
	p.Diff = p.patch(p.Target, base)
	return nil
}

// patch is the change from base, for a file called name.
func (p *Proposal) patch(name string, base []byte) string {
	before, after := "a/"+name, "b/"+name
	if p.BaseHash == history.Absent {
		before = "/dev/null"
	}
	if p.Delete {
		after = "/dev/null"
	}
	return linediff.Unified(before, after, string(base), string(p.Content))
}

func targetPath(root, target string) string {
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(root, target)
}

func fromRoot(root, path string) string {
	if rest, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rest) {
		path = rest
	}
	return filepath.ToSlash(path)
}

func readTarget(path string) (data []byte, hash string, err error) {
	data, err = fsx.ReadFile(path, maxTargetSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, history.Absent, nil
	}
	return data, history.Hash(data), err
}
