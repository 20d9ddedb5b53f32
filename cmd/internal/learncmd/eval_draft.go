package learncmd

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/conversations"
	"github.com/shelf-skills/shelf/internal/agent/model"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/eval/cases"
	"github.com/shelf-skills/shelf/internal/learn/dream"
	"github.com/shelf-skills/shelf/skill"
)

// draftCases serves eval's --request, --answer and --model.
func draftCases(a *app.App, cmd *cobra.Command, subject evalSubject, writer writerFlags, dryRun bool) error {
	bundle, dir := subject.bundle, subject.dir
	if writer.answer != "" {
		reply, err := readAnswer(a, writer.answer)
		if err != nil {
			return err
		}
		return saveCases(a, bundle, dir, reply, dryRun)
	}

	request, err := casesRequest(cmd.Context(), a, bundle)
	if err != nil {
		return err
	}

	switch {
	case writer.request:
		a.Note("Save the reply, then run: shelf eval %s --answer reply.json", text.ShellWord(app.ShortPath(dir)))
		return printRequest(a, request)
	case dryRun:
		a.Note("Dry run: would send this to %s.", writer.model)
		return printRequest(a, request)
	}

	reply, err := askForCases(a, cmd, writer.model, request)
	if err != nil {
		return err
	}
	return saveCases(a, bundle, dir, []byte(reply), false)
}

func casesRequest(ctx context.Context, a *app.App, bundle *skill.Bundle) (string, error) {
	present, err := cases.Load(bundle)
	if err != nil {
		return "", err
	}

	project, err := a.Project()
	if err != nil {
		return "", err
	}

	dirs, err := home.Find()
	if err != nil {
		return "", err
	}

	sources, _, err := conversations.Gather(ctx, a, project.Root(), dirs, nil)
	if err != nil {
		return "", err
	}

	prompts := cases.Related(bundle, typedPrompts(sources))
	if len(prompts) > 0 {
		a.Note("The request holds %s from this project's conversations, without secrets.", text.Count(len(prompts), "prompt"))
	}
	return cases.Request(bundle, present, prompts), nil
}

func typedPrompts(sources []dream.Source) []string {
	var prompts []string
	for _, source := range sources {
		for _, turn := range source.Turns {
			prompts = append(prompts, turn.Text)
		}
	}
	return prompts
}

func askForCases(a *app.App, cmd *cobra.Command, name, request string) (string, error) {
	writer, err := model.Open(name)
	if err != nil {
		return "", err
	}

	ctx, stop := cmdutil.Interruptible(cmd)
	defer stop()
	a.Note("asking %s", name)
	return writer.Write(ctx, model.Request{
		System: "You write test cases for agent skills.",
		Prompt: request,
		Notify: func(news string) { a.Note("%s", news) },
	})
}

func saveCases(a *app.App, bundle *skill.Bundle, dir string, reply []byte, dryRun bool) error {
	draft, err := cases.ReadDraft(bundle, reply)
	if err != nil {
		return err
	}

	verb := "Dry run: would add"
	if !dryRun {
		verb = "Added"
		if err := draft.Save(bundle, dir); err != nil {
			return err
		}
	}

	result := struct {
		cases.Draft

		Path    string `json:"path"`
		Written bool   `json:"written"`
	}{draft, filepath.Join(dir, cases.Folder), !dryRun && len(draft.Files) > 0}

	return a.Print(result, func(p *app.Page) {
		if len(draft.Files) == 0 {
			p.Line("Nothing was written: the skill has all these cases already.")
			return
		}

		p.Line("%s %s and %s to %s", verb, text.Count(draft.Cases, "case"), text.Count(draft.Triggers, "trigger"), app.ShortPath(result.Path))
		if result.Written {
			p.Line("A model wrote them, so read them. Then run: shelf eval %s", text.ShellWord(app.ShortPath(dir)))
		}
	})
}
