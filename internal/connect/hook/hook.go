// Package hook answers Claude Code's hook events.
//
// Start with [Run]. It writes nothing unless there is something to say, uses the
// network only to ask for recalls, and installs only what this user has installed here before.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

const (
	maxEvent       = 16 << 20
	maxSuggestions = 3
	maxDescription = 160
	maxNotice      = 1000
)

type event struct {
	Name    string `json:"hook_event_name"`
	Dir     string `json:"cwd"`
	Prompt  string `json:"prompt"`
	Session string `json:"session_id"`
	Source  string `json:"source"`
}

type reply struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext,omitempty"`
	Reload  bool   `json:"reloadSkills,omitempty"`

	notice string // for the user, not the model
}

// Run reads one event from in, and writes any reply to out, even if a part of
// it failed.
func Run(ctx context.Context, in io.Reader, out io.Writer) error {
	var e event
	if err := json.NewDecoder(text.NewReader(io.LimitReader(in, maxEvent))).Decode(&e); err != nil {
		return fmt.Errorf("expected a hook event on stdin, as JSON of at most %d MiB: %w", maxEvent>>20, err)
	}
	if e.Dir == "" {
		e.Dir = "."
	}

	project, err := resolver.Open(resolver.Options{Dir: e.Dir})
	if err != nil {
		return err
	}

	dirs, err := home.Find()
	if err != nil {
		return err
	}

	var r reply
	switch e.Name {
	case "SessionStart":
		r, err = start(ctx, project, e, dirs)
	case "UserPromptSubmit":
		r.Context, err = Suggest(project, e.Prompt, dirs)
		recital, failed := recite(project.Root(), e.Session, dirs)
		r.Context, err = paragraphs(r.Context, recital), errors.Join(err, failed)
	}

	if r == (reply{}) {
		return err
	}

	r.Event = e.Name
	return errors.Join(err, json.NewEncoder(out).Encode(struct {
		Output reply  `json:"hookSpecificOutput"`
		Notice string `json:"systemMessage,omitempty"`
	}{r, r.notice}))
}

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// start restores skills first, since one may hold an organisation's memories.
func start(ctx context.Context, project *resolver.Project, e event, dirs home.Dirs) (reply, error) {
	var related reply
	var relatedErr error
	var asking sync.WaitGroup
	asking.Go(func() { related, relatedErr = restoreRelatives(ctx, project) })

	r, err := restore(ctx, project)
	asking.Wait()

	r.Context, r.notice = paragraphs(r.Context, related.Context), paragraphs(r.notice, related.notice)
	r.Reload, err = r.Reload || related.Reload, errors.Join(err, relatedErr)
	if e.Source == "resume" || e.Source == "fork" { // the conversation still holds them
		return r, err
	}

	memories, note, failed := Recall(project.Root(), dirs)
	r.Context = paragraphs(r.Context, memories, note)
	if e.Source == "startup" {
		r.notice = paragraphs(r.notice, unassignedNotice(project.Root(), dirs))
	}

	turnsEntry(project.Root(), e.Session, dirs).Remove() // at worst, a recital comes early
	return r, errors.Join(err, failed)
}

func restore(ctx context.Context, project *resolver.Project) (reply, error) {
	restored, waiting, err := project.Restore(ctx)
	r, recalled, failed := withdraw(ctx, project)
	r.Reload, err = r.Reload || len(restored) > 0, cmp.Or(err, failed) // mostly the same fault twice

	waiting = slices.DeleteFunc(waiting, func(name string) bool { return slices.Contains(recalled, name) })
	if len(waiting) > 0 { // a count only: the lock's text is not trusted yet
		r.Context = paragraphs(r.Context, "shelf.lock has "+text.Count(len(waiting), "skill")+" not installed here. Tell the user to run `shelf install`.")
	}

	for _, lost := range project.LostEdits() {
		r.Context = paragraphs(r.Context, "Tell the user: "+text.Inert(lost, maxNotice)+". `shelf install` ends this notice.")
	}
	return r, err
}

// Suggest is what the prompt hook says of the shelved skills that may fit, or "".
func Suggest(project *resolver.Project, prompt string, dirs home.Dirs) (string, error) {
	prompt = transcript.TypedPrompt(prompt)
	if prompt == "" {
		return "", nil
	}

	ix, err := index.Open(project.Root())
	if err != nil {
		return "", err
	}

	ix = project.WithShelvedAbove(ix)
	if dirs.User != "" {
		own, _ := index.OpenUser(dirs.User) // a project needs no home folder
		ix = ix.WithShelvedOf(own)
	}

	hits, err := ix.Suggest(prompt)
	if err != nil || len(hits) == 0 {
		return "", err
	}

	lines := []string{"Shelved skills that may fit:"}
	for _, hit := range hits[:min(len(hits), maxSuggestions)] {
		lines = append(lines, fmt.Sprintf("- %s (run: shelf load %s)",
			text.Inert(hit.Description, maxDescription), text.Inert(text.ShellWord(hit.Name), 300)))
	}
	return strings.Join(lines, "\n"), nil
}
