// Package distill turns a conversation into a skill. A model writes, and code
// prepares and checks.
//
// Start with [New]. [Job.Request] gives a writer the guide and the condensed
// conversation, and [Job.Answer] checks what comes back; [Job.Ask] does both
// with a model. Without one, [Job.Draft] writes the record of the job. Each
// gives a [Result], and nothing is written before [Job.Save].
package distill

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/resolver"
)

const skillsFolder = "skills"

// The keys that shelf puts under a skill's metadata.
const (
	draftKey        = "shelf.draft"
	conversationKey = "shelf.conversation"
	hashKey         = "shelf.conversation-hash"
)

// Options say what skill to make, and where.
type Options struct {
	Focus string // keep only this topic of the conversation
	Name  string
	Out   string // the folder for new skills, in place of the project's skills/
	Force bool   // save despite any problem but a secret, and however little there is
}

// A Job makes one skill from one conversation.
type Job struct {
	Options

	conversation *transcript.Conversation // nil if none was found
	condensed    *record.Record           // made when first needed

	project *resolver.Project
	dirs    home.Dirs
	root    string // the project, with no links in it
	parent  string // the folder for new skills
	own     []ownSkill
}

// New starts a job. Only [Job.Answer] can do without a conversation.
func New(ctx context.Context, project *resolver.Project, conversation *transcript.Conversation, opts Options) (*Job, error) {
	if err := CheckName(opts.Name); err != nil {
		return nil, err
	}

	root, err := fsx.Resolve(project.Root())
	if err != nil {
		return nil, err
	}

	dirs, err := home.Find()
	if err != nil {
		return nil, err
	}

	job := &Job{Options: opts, conversation: conversation, project: project, dirs: dirs, root: root}

	if opts.Out != "" {
		job.parent, err = filepath.Abs(opts.Out)
	} else {
		job.parent, err = fsx.ResolveWithin(root, filepath.Join(root, skillsFolder))
	}

	if err != nil {
		return nil, err
	}

	job.own, err = ownSkills(ctx, project, root)
	return job, err
}

// record condenses the conversation, within the focus.
func (j *Job) record() (*record.Record, error) {
	if j.condensed != nil {
		return j.condensed, nil
	}

	condensed := record.Condense(j.conversation)
	if j.Focus != "" && !focus(condensed, j.Focus) {
		return nil, fault.New(fault.NoMatch, "nothing in the conversation matches %q", j.Focus).
			WithHint("give --focus words that the conversation uses, or leave it out")
	}

	j.condensed = condensed
	return condensed, nil
}

// ConversationID identifies the job's conversation, or is "" if none was found.
func (j *Job) ConversationID() string {
	if j.conversation == nil {
		return ""
	}
	return record.Scrub(cmp.Or(j.conversation.ID, filepath.Base(j.conversation.File)), "")
}
