package view

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/agent/locate"
	"github.com/shelf-skills/shelf/internal/learn/dream"
)

const conversationsPerPage = 50

type conversationsPage struct {
	frame
	Total   int
	LeftOut []string // a sentence for each file that is not listed

	Query   string
	Matches []conversationRow
	Capped  bool // more conversations match

	Days   []conversationDay
	Paging conversationPaging
}

// A conversationDay holds the conversations that began on one day.
type conversationDay struct {
	Name string
	Rows []conversationRow
}

type conversationRow struct {
	dream.Recollection
	Agent string
	Began time.Time // in the viewer's zone, or zero
}

// conversationPaging numbers pages from 1. Previous and Next are 0 at the ends.
type conversationPaging struct {
	Number, Count  int
	Previous, Next int
}

// showConversations shows the timeline, or what matches the query q.
func (s *site) showConversations(w http.ResponseWriter, r *http.Request) {
	sources, leftOut, err := s.gatherConversations(r.Context())
	if err != nil {
		s.fail(w, r, err)
		return
	}

	timeline := dream.Timeline(sources)
	data := conversationsPage{
		frame:   s.frame(tabConversations, "Conversations"),
		Total:   len(timeline),
		LeftOut: leftOut,
		Query:   strings.TrimSpace(r.FormValue("q")),
	}

	if data.Query != "" {
		matches := dream.Search(sources, data.Query, conversationsPerPage+1)
		data.Capped = len(matches) > conversationsPerPage
		for _, match := range matches[:min(len(matches), conversationsPerPage)] {
			data.Matches = append(data.Matches, conversationRowOf(match))
		}
	} else if pages := slices.Collect(slices.Chunk(timeline, conversationsPerPage)); len(pages) > 0 {
		data.Paging = conversationPagingAt(queryNumber(r, "page"), len(pages))
		data.Days = groupByDay(pages[data.Paging.Number-1])
	}

	s.render(w, r, http.StatusOK, "conversations", data)
}

// gatherConversations reads what shelf search --conversations reads, through the
// same cache, and says what it had to leave out.
func (s *site) gatherConversations(ctx context.Context) (sources []dream.Source, leftOut []string, err error) {
	found, err := locate.Find(ctx, locate.Search{Project: s.root, Home: s.dirs.User, Cache: s.dirs.Cache})
	if err != nil {
		return nil, nil, err
	}

	for _, unread := range found.Unread {
		leftOut = append(leftOut, unread.String())
	}

	var own []locate.File
	for _, file := range found.Files {
		if file.Doubt == "" {
			own = append(own, file)
		} else if !file.SubAgent {
			leftOut = append(leftOut, file.Path+" may hold another project's work: "+file.Doubt)
		}
	}

	sources, stats, err := dream.Gather(ctx, own, s.dirs.Cache)
	return sources, append(leftOut, stats.Failed...), err
}

func conversationRowOf(found dream.Recollection) conversationRow {
	row := conversationRow{Recollection: found, Agent: found.Format, Began: found.Time.Local()}
	if known, ok := agent.Find(found.Format); ok {
		row.Agent = known.Name
	}
	return row
}

func groupByDay(timeline []dream.Recollection) []conversationDay {
	var days []conversationDay
	for _, found := range timeline {
		row := conversationRowOf(found)
		name := "No date"
		if !row.Began.IsZero() {
			name = row.Began.Format("Monday, 2 January 2006")
		}

		if len(days) == 0 || days[len(days)-1].Name != name {
			days = append(days, conversationDay{Name: name})
		}

		day := &days[len(days)-1]
		day.Rows = append(day.Rows, row)
	}
	return days
}

// conversationPagingAt takes the nearest of count pages to the one that is wanted.
func conversationPagingAt(wanted, count int) conversationPaging {
	number := max(min(wanted, count), 1)
	paging := conversationPaging{Number: number, Count: count, Previous: number - 1}
	if number < count {
		paging.Next = number + 1
	}
	return paging
}

// queryNumber is 0 for a parameter that is missing or is no number.
func queryNumber(r *http.Request, name string) int {
	n, _ := strconv.Atoi(r.URL.Query().Get(name))
	return n
}
