package distill

import (
	"fmt"
	"path/filepath"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/resolver"
	"github.com/shelf-skills/shelf/skill"
)

// An Outcome is the kind of change that a job proposes.
type Outcome string

// The outcomes.
const (
	NewSkill Outcome = "skill"
	Edit     Outcome = "edit"
	None     Outcome = "none"
)

// A Result is what a job proposes, and [Job.Save] writes.
type Result struct {
	Outcome Outcome `json:"outcome"`
	Draft   bool    `json:"draft"` // no model wrote it
	Name    string  `json:"name,omitempty"`
	Path    string  `json:"path"` // the skill's folder
	Reason  string  `json:"reason,omitempty"`

	Tokens  int      `json:"tokens,omitempty"`   // of the body
	Content string   `json:"document,omitempty"` // a new skill's SKILL.md
	Files   []string `json:"files,omitempty"`    // of a new skill, or those that an edit changes
	Diff    string   `json:"diff,omitempty"`

	Conversation string    `json:"conversation,omitempty"` // what it was made of, or checked against
	Commands     int       `json:"commands_checked"`
	Problems     []Problem `json:"problems"`
	Warnings     []Problem `json:"warnings"`
	Dropped      []Dropped `json:"dropped"`
	Written      bool      `json:"written"`

	Installed *resolver.Report `json:"installed,omitempty"`

	// Refused says that the problems keep it from being saved.
	Refused bool `json:"-"`
	// InPlace says that the skill's folder holds these files already.
	InPlace bool `json:"-"`

	bundle  *skill.Bundle
	present *skill.Bundle // what an edit would replace
	changes []history.Change
}

// Versions returns the skill of an [Edit], as it is and as it would be.
func (r *Result) Versions() (present, proposed *skill.Bundle) { return r.present, r.bundle }

// Dropped is a file that a skill might be expected to hold, and does not.
type Dropped struct {
	Section string `json:"section"`
	Kind    string `json:"kind"`
	Text    string `json:"text"` // its path
	Reason  string `json:"reason"`
}

func (d Dropped) String() string { return fmt.Sprintf("%s: %s", d.Text, d.Reason) }

func leftOut(path, reason string) Dropped { return Dropped{"files", "left_out", path, reason} }

func (j *Job) newResult(outcome Outcome) *Result {
	return &Result{Outcome: outcome, Conversation: j.ConversationID(), Problems: []Problem{}, Warnings: []Problem{}, Dropped: []Dropped{}}
}

// describe fills in r for a new skill in dir.
func (r *Result) describe(bundle *skill.Bundle, dir string) {
	r.bundle, r.Path, r.Name = bundle, dir, filepath.Base(dir)
	r.Tokens = index.Count(bundle.Body)
	for _, file := range bundle.Files {
		r.Files = append(r.Files, file.Path)
		if file.Path == bundle.Document {
			r.Content = string(file.Data)
		}
	}
}

func alreadyExists(dir string) error {
	return fault.New(fault.Exists, "%s already exists, and is never overwritten", dir).
		WithHint("choose another name with --name")
}

// Checked describes, for the user, what the check of an answer covered.
func (r *Result) Checked() string {
	checked := "Checked: no secret and no missing file"
	if r.Commands > 0 {
		checked += ", and " + text.Count(r.Commands, "command") + " against the conversation"
	}
	return checked + ". Whether its rules are right, only you can tell."
}
