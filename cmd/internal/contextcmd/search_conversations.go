package contextcmd

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/conversations"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/dream"
)

type conversationSearch struct {
	wanted      bool
	show        string
	transcripts []string
}

func (s *conversationSearch) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&s.wanted, "conversations", false, "search this project's past conversations instead")
	flags.StringVar(&s.show, "show", "", "print the conversation with this `ID`")
	flags.StringArrayVar(&s.transcripts, "transcripts", nil, "search the conversations in the file or folder `PATH`")
	for _, own := range []string{"conversations", "show", "transcripts"} {
		cmd.MarkFlagsMutuallyExclusive(own, "remote")
		cmd.MarkFlagsMutuallyExclusive(own, "registry")
	}
}

func searchConversations(ctx context.Context, a *app.App, s conversationSearch, query string, limit int) error {
	root, dirs, err := a.Folders()
	if err != nil {
		return err
	}

	sources, _, err := conversations.Gather(ctx, a, root, dirs, s.transcripts)
	if err != nil {
		return err
	}
	if s.show != "" {
		return showConversation(a, sources, s.show)
	}

	report := struct {
		Results []dream.Recollection `json:"results"`
	}{dream.Search(sources, query, limit)}
	return a.Print(report, func(p *app.Page) {
		switch {
		case len(sources) == 0:
			p.Line("Found no conversations. Name some with --transcripts PATH.")
			return
		case len(report.Results) == 0:
			p.Line("No match in %s.", text.Count(len(sources), "conversation"))
			return
		}

		for _, hit := range report.Results {
			printRecollection(p, hit)
		}

		where := ""
		for _, path := range s.transcripts {
			where += " --transcripts " + text.ShellWord(path)
		}

		p.Line("Read one with: shelf search --conversations%s --show ID", where)
	})
}

func showConversation(a *app.App, sources []dream.Source, id string) error {
	found, err := dream.Recall(sources, id)
	if err != nil {
		return err
	}

	return a.Print(found, func(p *app.Page) {
		printRecollection(p, found)
		p.Line("From %s", text.Line(app.ShortPath(found.File)))
	})
}

func printRecollection(p *app.Page, r dream.Recollection) {
	day := ""
	if !r.Time.IsZero() {
		day = r.Time.Local().Format(time.DateOnly) + "  "
	}

	p.Styled(app.Bold, r.ID+"  "+day+r.Title+"\n")
	for _, item := range r.Items {
		if item.Line > 0 {
			p.Line("  line %d, %s: %s", item.Line, item.Kind, text.Line(item.Text))
		} else {
			p.Line("  %s: %s", item.Kind, text.Line(item.Text))
		}
	}
}
