package dream

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/filelock"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
)

const queueVersion = 1

// A Queue holds a project's pending proposals, and remembers what was decided.
type Queue struct {
	root string
	dirs home.Dirs
	path string
}

// OpenQueue names the queue of the project at root, whose links are resolved.
func OpenQueue(root string, dirs home.Dirs) *Queue {
	return &Queue{root, dirs, filepath.Join(dirs.Project(root), "proposals.json")}
}

type queueFile struct {
	Version int              `json:"version"`
	Pending []storedProposal `json:"pending"`
	Decided []decision       `json:"decided"`
}

type storedProposal struct {
	Proposal
	Data []byte `json:"content,omitempty"`
}

type decision struct {
	ID      string   `json:"id"`
	Kind    Kind     `json:"kind"`
	Verdict Verdict  `json:"verdict"`
	Quotes  []string `json:"quotes,omitempty"`
}

// A Verdict is what became of a proposal.
type Verdict string

// The verdicts.
const (
	Accepted Verdict = "accepted"
	Rejected Verdict = "rejected"
	Exported Verdict = "patch" // it is for a skill whose source is elsewhere
)

// Undecided returns the proposals that were neither accepted nor rejected before.
func (q *Queue) Undecided(proposals []Proposal) ([]Proposal, error) {
	file, err := q.read()
	if err != nil {
		return nil, err
	}
	return file.undecided(proposals), nil
}

// Save replaces the pending proposals with the undecided ones among proposals, and
// returns them. Earlier ones are dropped, since this run may not cover their
// conversations.
func (q *Queue) Save(ctx context.Context, proposals []Proposal) ([]Proposal, error) {
	err := q.update(ctx, func(file *queueFile) error {
		proposals, file.Pending = file.undecided(proposals), nil
		for _, p := range proposals {
			file.Pending = append(file.Pending, storedProposal{p, p.Content})
		}
		return nil
	})
	return proposals, err
}

// Pending returns the proposals that wait for review, best first.
func (q *Queue) Pending() ([]Proposal, error) {
	file, err := q.read()
	if err != nil {
		return nil, err
	}

	pending := make([]Proposal, len(file.Pending))
	for i, stored := range file.Pending {
		pending[i] = stored.Proposal
	}
	return pending, nil
}

// Get returns the pending proposal whose ID starts with id.
func (q *Queue) Get(id string) (Proposal, error) {
	file, err := q.read()
	if err != nil {
		return Proposal{}, err
	}
	return file.find(id)
}

func (f *queueFile) find(id string) (Proposal, error) {
	var found []Proposal
	for _, stored := range f.Pending {
		if id != "" && strings.HasPrefix(stored.ID, id) {
			found = append(found, stored.Proposal)
		}
	}

	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return Proposal{}, fault.Usage("%d proposals start with %q", len(found), id).
			WithHint("see their whole IDs with: shelf review list")
	}

	for _, d := range f.Decided {
		if d.ID == id {
			return Proposal{}, fault.New(fault.AlreadyDecided, "proposal %s was already decided (%s)", id, d.Verdict).
				WithHint("see what is left with: shelf review list")
		}
	}
	return Proposal{}, fault.New(fault.NotFound, "no proposal %q waits for review", id).
		WithHint("see them with: shelf review list")
}

func (f *queueFile) decide(p Proposal, verdict Verdict) {
	f.Pending = slices.DeleteFunc(f.Pending, func(s storedProposal) bool { return s.ID == p.ID })
	f.Decided = append(f.Decided, decision{p.ID, p.Kind, verdict, quotedWords(p)})
}

func (f *queueFile) undecided(proposals []Proposal) []Proposal {
	kept := []Proposal{}
	for _, p := range proposals {
		quotes := quotedWords(p)
		decided := slices.ContainsFunc(f.Decided, func(d decision) bool { return d.covers(p, quotes) })
		repeated := slices.ContainsFunc(kept, func(k Proposal) bool { return k.ID == p.ID })
		if !decided && !repeated {
			kept = append(kept, p)
		}
	}
	return kept
}

// covers reports whether the decision applies to p. It compares quotes as well as IDs,
// since a model may word the same proposal differently on another run.
func (d decision) covers(p Proposal, quotes []string) bool {
	if d.ID == p.ID {
		return true
	}
	if d.Kind.family() != p.Kind.family() || d.Kind == KindStale || d.Kind == KindDuplicate {
		return false
	}

	shared := 0
	for _, old := range d.Quotes {
		if slices.ContainsFunc(quotes, func(quote string) bool { return sameWords(old, quote) }) {
			shared++
		}
	}

	fewest := min(len(d.Quotes), len(quotes))
	if d.Kind.family() == KindCorrection {
		halfMatch := shared > 0 && 2*shared >= fewest
		return shared >= 2 || halfMatch
	}

	// Different failures and procedures have common commands, so most must match.
	return 2*shared > fewest
}

// family joins the kinds that differ only in where a rule is written.
func (k Kind) family() Kind {
	if k == KindSkillEdit {
		return KindCorrection
	}
	return k
}

// sameWords allows one quote to be a part of the other, if it is long enough to say something.
func sameWords(a, b string) bool {
	const minLength = 20
	if min(len(a), len(b)) < minLength {
		return a == b
	}
	return strings.Contains(a, b) || strings.Contains(b, a)
}

func quotedWords(p Proposal) []string {
	var quotes []string
	for _, e := range p.Evidence {
		words := strings.FieldsFunc(strings.ToLower(e.Quote), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if len(words) > 0 {
			quotes = append(quotes, strings.Join(words, " "))
		}
	}

	slices.Sort(quotes)
	return slices.Compact(quotes)
}

func (q *Queue) read() (*queueFile, error) {
	data, err := os.ReadFile(q.path)
	if errors.Is(err, fs.ErrNotExist) {
		return &queueFile{Version: queueVersion}, nil
	} else if err != nil {
		return nil, err
	}

	var file queueFile
	err = json.Unmarshal(data, &file)
	if file.Version > queueVersion {
		return nil, fault.New(fault.NewerFormat, "%s has format %d, and this shelf reads %d", q.path, file.Version, queueVersion).
			WithHint("upgrade shelf")
	}
	if err != nil || file.Version < 1 {
		return nil, fault.New(fault.Damaged, "%s is not a list of proposals", q.path).
			WithHint("move it away and run shelf dream; rejected proposals will return")
	}

	for i, stored := range file.Pending {
		file.Pending[i].Content = stored.Data
	}
	return &file, nil
}

// update changes the queue under its lock.
func (q *Queue) update(ctx context.Context, change func(*queueFile) error) error {
	if err := os.MkdirAll(filepath.Dir(q.path), 0o700); err != nil {
		return err
	}

	if err := ctx.Err(); err != nil {
		return err
	}

	lock, err := filelock.Acquire(ctx, q.path+".lock", filelock.Options{})
	if err != nil {
		return err
	}
	defer lock.Release()

	file, err := q.read()
	if err != nil {
		return err
	}
	if err := change(file); err != nil {
		return err
	}

	data, err := json.MarshalIndent(file, "", "  ")
	if err != nil {
		return err
	}
	return fsx.WriteFile(q.path, append(data, '\n'), 0o600)
}
