package distill

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/internal/guard"
	"github.com/shelf-skills/shelf/skill"
)

const skillsFolder = "skills"

// An Outcome is what a conversation comes to.
type Outcome string

// The outcomes.
const (
	NewSkill Outcome = "skill"
	Edit     Outcome = "edit"
	None     Outcome = "none"
)

// Options say where a skill goes.
type Options struct {
	Root    string   // the project
	Fetched []string // its skills that come from elsewhere, and so are never edited
	Out     string   // the folder for new skills, in place of the project's skills/
	Name    string
	Force   bool // make a new skill, however little there is and whatever it resembles
}

// A Result is what [Plan] proposes, and [Result.Save] writes.
type Result struct {
	Outcome Outcome   `json:"outcome"`
	Name    string    `json:"name,omitempty"`
	Path    string    `json:"path"` // the skill's folder
	Reason  string    `json:"reason,omitempty"`
	Tokens  int       `json:"tokens,omitempty"`   // of a new skill's body
	Content string    `json:"document,omitempty"` // a new skill's SKILL.md
	Diff    string    `json:"diff,omitempty"`
	Dropped []Dropped `json:"dropped"`
	Written bool      `json:"written"`

	files []skill.File // of a new skill
	edit  guard.Change
}

// CheckName refuses a name that a skill cannot have.
func CheckName(name string) error {
	if name == slug(name) {
		return nil
	}
	return fault.Usage("%q cannot name a skill: use up to %d lowercase letters, digits and single hyphens, and no reserved name", name, maxNameLength).
		WithHint("for example: --name %s", cmp.Or(slug(name), "release-steps"))
}

// Plan checks a draft, and decides what becomes of it. Without an answer, it
// composes the draft itself. It writes nothing.
func Plan(ev *evidence.Evidence, answer *Draft, opts Options) (*Result, error) {
	if err := CheckName(opts.Name); err != nil {
		return nil, err
	}
	draft := compose(ev)
	ownName := draft.Name
	if answer != nil {
		draft = *answer
	}
	draft, dropped := Check(ev, draft)
	draft.Name = cmp.Or(slug(draft.Name), ownName)
	result := &Result{Outcome: None, Reason: "the conversation shows no correction, mended failure or procedure"}
	if answer != nil {
		result.Reason = "the answer holds nothing that the conversation shows"
	}
	if opts.Force || !draft.Empty() && (answer != nil || worthwhile(ev)) {
		var err error
		if result, err = place(ev, draft, opts); err != nil {
			return nil, err
		}
	}
	result.Dropped = append([]Dropped{}, dropped...)
	return result, nil
}

func place(ev *evidence.Evidence, draft Draft, opts Options) (*Result, error) {
	root, err := fsx.Resolve(opts.Root)
	if err != nil {
		return nil, err
	}
	var parent string
	if opts.Out != "" {
		parent, err = filepath.Abs(opts.Out)
	} else {
		parent, err = fsx.ResolveWithin(root, filepath.Join(root, skillsFolder))
	}
	if err != nil {
		return nil, err
	}
	if !opts.Force && opts.Name == "" {
		dir := filepath.Join(parent, draft.Name)
		if head, err := skill.ReadHead(filepath.Join(dir, skill.FileName)); err == nil && head.Fields.Get("metadata").Items.Get(hashKey).Text == ev.Hash {
			return &Result{Outcome: None, Reason: "this conversation is already distilled in " + dir}, nil
		}
		all, err := sources(root, opts.Fetched)
		if err != nil {
			return nil, err
		}
		if target, ok := closest(all, ev, draft); ok {
			return planEdit(root, target, ev, draft)
		}
	}
	name := cmp.Or(opts.Name, freeName(parent, draft.Name))
	dir := filepath.Join(parent, name)
	if fsx.Exists(dir) {
		return nil, fault.New("exists", "%s already exists, and is never overwritten", dir).WithHint("choose another name with --name")
	}
	if draft.Empty() {
		w := wordingFor(ev.Chinese)
		draft.Steps = []Step{{Text: w.task + w.colon + cmp.Or(request(ev), name)}}
	}
	files := Render(ev, draft, name)
	parsed, err := skill.Parse(files[0].Data, name)
	if err != nil {
		return nil, err
	}
	return &Result{Outcome: NewSkill, Name: name, Path: dir, Tokens: index.Count(parsed.Body), Content: string(files[0].Data), files: files}, nil
}

// freeName numbers a name that is taken.
func freeName(parent, name string) string {
	runes := []rune(name)
	stem := strings.TrimRight(string(runes[:min(len(runes), maxNameLength-5)]), "-")
	for n := 2; fsx.Exists(filepath.Join(parent, name)); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

// Save writes the new skill or applies the edit, in one step. An edit can be rolled back.
func (r *Result) Save(ctx context.Context, store *guard.Store) error {
	var err error
	switch r.Outcome {
	case NewSkill:
		err = r.create()
	case Edit:
		_, err = store.Write(ctx, r.edit)
	case None:
		return nil
	}
	r.Written = err == nil
	return err
}

func (r *Result) create() error {
	bundle, err := skill.NewBundle(r.files, r.Name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(r.Path), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(r.Path), fsx.TempPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	staged := filepath.Join(staging, r.Name)
	if err := bundle.Extract(staged); err != nil {
		return err
	}
	return os.Rename(staged, r.Path) // fails if a folder has appeared there
}
