package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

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

func (a *app) searchConversations(ctx context.Context, s conversationSearch, query string, limit int) error {
	root, dirs, err := a.folders()
	if err != nil {
		return err
	}

	sources, _, err := a.gatherConversations(ctx, root, dirs, s.transcripts)
	if err != nil {
		return err
	}
	if s.show != "" {
		return a.showConversation(sources, s.show)
	}

	report := struct {
		Results []dream.Recollection `json:"results"`
	}{dream.Search(sources, query, limit)}
	return a.print(report, func(p *page) {
		switch {
		case len(sources) == 0:
			p.line("Found no conversations. Name some with --transcripts PATH.")
			return
		case len(report.Results) == 0:
			p.line("No match in %s.", text.Count(len(sources), "conversation"))
			return
		}

		for _, hit := range report.Results {
			printRecollection(p, hit)
		}

		where := ""
		for _, path := range s.transcripts {
			where += " --transcripts " + text.ShellWord(path)
		}

		p.line("Read one with: shelf search --conversations%s --show ID", where)
	})
}

func (a *app) showConversation(sources []dream.Source, id string) error {
	found, err := dream.Recall(sources, id)
	if err != nil {
		return err
	}

	return a.print(found, func(p *page) {
		printRecollection(p, found)
		p.line("From %s", text.Line(nearby(found.File)))
	})
}

func printRecollection(p *page, r dream.Recollection) {
	day := ""
	if !r.Time.IsZero() {
		day = r.Time.Local().Format(time.DateOnly) + "  "
	}

	p.styled(bold, r.ID+"  "+day+r.Title+"\n")
	for _, item := range r.Items {
		if item.Line > 0 {
			p.line("  line %d, %s: %s", item.Line, item.Kind, text.Line(item.Text))
		} else {
			p.line("  %s: %s", item.Kind, text.Line(item.Text))
		}
	}
}
