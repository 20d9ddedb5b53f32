package view

import (
	"cmp"
	"context"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/distill"
)

// A draftForm holds what shelf distill takes as flags.
type draftForm struct {
	Name, Focus    string
	Install, Force bool
}

type draftPage struct {
	frame
	About conversationRow
	Form  draftForm

	Problem, Hint string

	Result  *distill.Result // nil unless the draft was written
	Folder  string          // from the project's root
	Add     string          // the command that installs it
	Rewrite string          // the command that has a model rewrite it
}

// makeDraft does what shelf distill does with no model. If nothing was
// written, it shows the form again as it was filled in.
func (s *site) makeDraft(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		s.fail(w, r, err)
		return
	}

	about, conversation, err := s.openConversation(r)
	if err != nil {
		s.fail(w, r, err)
		return
	}

	form := draftForm{
		Name:    strings.TrimSpace(r.PostForm.Get("name")),
		Focus:   strings.TrimSpace(r.PostForm.Get("focus")),
		Install: r.PostForm.Has("install"),
		Force:   r.PostForm.Has("force"),
	}

	data := draftPage{frame: s.frame(tabConversations, "Draft skill"), About: about, Form: form}
	result, err := s.saveDraft(r.Context(), conversation, form)
	switch {
	case err != nil:
		data.Problem, data.Hint = err.Error(), draftHint(err)
	case result.Outcome == distill.None:
		data.Problem, data.Hint = result.Reason, "Press the button again to make a draft anyway."
		data.Form.Force = true
	}

	if result == nil || !result.Written {
		s.render(w, r, http.StatusUnprocessableEntity, "draft-refused", data)
		return
	}

	data.Result, data.Folder = result, s.draftFolder(result.Path)
	data.Add = "shelf add " + text.ShellWord(data.Folder)
	data.Rewrite = rewriteCommand(conversation, result, form.Focus)
	s.render(w, r, http.StatusOK, "draft", data)
}

// saveDraft returns both a result and an error for a draft that was written and not installed.
func (s *site) saveDraft(ctx context.Context, conversation *transcript.Conversation, form draftForm) (*distill.Result, error) {
	project, err := s.project()
	if err != nil {
		return nil, err
	}

	job, err := distill.New(ctx, project, conversation, distill.Options{Name: form.Name, Focus: form.Focus, Force: form.Force})
	if err != nil {
		return nil, err
	}

	result, err := job.Draft()
	if err != nil {
		return nil, err
	}
	return result, job.Save(ctx, result, distill.SaveOptions{Install: form.Install})
}

// draftHint speaks of the form's fields where the command's hint names a flag.
func draftHint(err error) string {
	switch fault.CodeOf(err) {
	case fault.Exists, fault.WrongUsage:
		return "Choose another name, or leave it empty."
	case fault.NoMatch:
		return "Name the topic in words that the conversation uses, or leave it empty."
	}
	return fault.Hint(err)
}

// draftFolder spells a draft's folder as a source, from the project's root.
func (s *site) draftFolder(dir string) string {
	root, err := fsx.Resolve(s.root)
	if err != nil {
		return dir
	}

	relative, err := filepath.Rel(root, dir)
	if err != nil {
		return dir
	}
	return "./" + filepath.ToSlash(relative)
}

func rewriteCommand(conversation *transcript.Conversation, draft *distill.Result, focus string) string {
	command := "shelf distill --conversation " + text.ShellWord(draft.Conversation)
	if focus != "" {
		command += " --focus " + text.ShellWord(focus)
	}

	holder, _ := agent.Find(conversation.Format)
	writer := cmp.Or(holder.Program.Name, "claude")
	return command + " --name " + text.ShellWord(draft.Name) + " --model " + writer + " --apply"
}
