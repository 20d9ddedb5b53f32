package dream

import (
	"context"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/resolver"
)

// AcceptOptions adjust [Queue.Accept].
type AcceptOptions struct {
	Installed []resolver.Status // the project's locked skills
	Content   []byte            // the reviewer's own text, in place of the proposed one
}

// A Decision says what became of a proposal.
type Decision struct {
	ID        string  `json:"id"`
	Verdict   Verdict `json:"outcome"`
	Target    string  `json:"target,omitempty"` // the file that was changed
	Hash      string  `json:"hash,omitempty"`
	Source    string  `json:"source,omitempty"` // of the skill that the patch is for
	Patch     string  `json:"patch,omitempty"`  // its paths are from the skill's folder
	PatchFile string  `json:"patch_file,omitempty"`
}

// Reject drops a proposal for good.
func (q *Queue) Reject(ctx context.Context, id string) (Decision, error) {
	var done Decision
	err := q.update(ctx, func(file *queueFile) error {
		p, err := file.find(id)
		if err == nil {
			file.decide(p, Rejected)
			done = Decision{ID: p.ID, Verdict: Rejected}
		}
		return err
	})
	return done, err
}

// Accept makes a proposal's change and records it in the history, unless its target
// has changed since. For a skill installed from elsewhere it makes a patch instead.
func (q *Queue) Accept(ctx context.Context, id string, opts AcceptOptions) (Decision, error) {
	var done Decision
	err := q.update(ctx, func(file *queueFile) error {
		p, err := file.find(id)
		if err != nil {
			return err
		}
		if p.Target == "" || p.Kind == KindContradiction {
			return fault.New(fault.NotAcceptable, "%s shows a contradiction, and holds no change to accept", p.ID).
				WithHint("settle it with shelf memory add, then dismiss it with: shelf review reject %s", p.ID)
		}
		if opts.Content != nil {
			p.Content, p.Delete = opts.Content, false
		}

		done, err = q.apply(ctx, p, opts)
		if err == nil {
			file.decide(p, done.Verdict)
		}
		return err
	})

	return done, err
}

func (q *Queue) apply(ctx context.Context, p Proposal, opts AcceptOptions) (Decision, error) {
	path, err := fsx.Resolve(targetPath(q.root, p.Target))
	if err != nil {
		return Decision{}, err
	}

	base, err := p.readBase(path)
	if err != nil {
		return Decision{}, err
	}

	for _, installed := range opts.Installed {
		rest, err := filepath.Rel(filepath.Join(q.root, installed.Path), path)
		if err != nil || !filepath.IsLocal(rest) {
			continue
		}
		if !installed.Linked {
			return q.export(p, installed, filepath.ToSlash(rest), base)
		}

		path = filepath.Join(targetPath(q.root, installed.Source), rest) // a copy stands in for the link
	}

	store, err := history.Open(q.root, q.dirs)
	if err != nil {
		return Decision{}, err
	}

	hash, err := store.Write(ctx, history.Change{
		Path: path, Data: p.Content, Delete: p.Delete, IfHash: p.BaseHash,
		Reason: "accepted proposal " + p.ID + ": " + p.Summary,
	})
	return Decision{ID: p.ID, Verdict: Accepted, Target: fromRoot(q.root, path), Hash: hash}, err
}

// export keeps the patch in a file too, since the proposal will not return.
func (q *Queue) export(p Proposal, installed resolver.Status, name string, base []byte) (Decision, error) {
	done := Decision{
		ID: p.ID, Verdict: Exported, Source: installed.Source, Patch: p.patch(name, base),
		PatchFile: filepath.Join(filepath.Dir(q.path), "patches", installed.Name+"-"+p.ID+".patch"),
	}

	if len(secret.Scan(name, p.Content)) > len(secret.Scan(name, base)) {
		return Decision{}, fault.New(fault.Secret, "the new text of %s holds a secret", name).
			WithHint("take it out, and accept again")
	}
	return done, fsx.WriteFile(done.PatchFile, []byte(done.Patch), 0o600)
}
