package view

import (
	"net/http"
	"slices"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/dream"
)

// What one page shows of a conversation.
const (
	entriesPerPage     = 500
	entryBytesPerPage  = 500_000
	writtenBytesInFile = 20_000
)

type conversationPage struct {
	frame
	About   conversationRow
	Skipped string // what could not be read
	Blocks  []conversationBlock
	Files   []writtenFile // on the last page
	Paging  conversationPaging
	Form    draftForm
}

// A conversationBlock is one turn of the person or the agent, or a run of calls.
type conversationBlock struct {
	Kind   string // user, agent or calls
	Text   string
	Calls  []record.Entry
	Failed int  // of Calls
	Match  bool // it holds the line that a search found
}

type writtenFile struct {
	record.File
	Cut bool // Content is only the start
}

// showConversation shows a page of the condensed conversation: the one that
// is asked for, or the one that holds a line of the transcript.
func (s *site) showConversation(w http.ResponseWriter, r *http.Request) {
	about, conversation, err := s.openConversation(r)
	if err != nil {
		s.fail(w, r, err)
		return
	}

	condensed := record.Condense(conversation)
	pages := splitEntries(condensed.Entries)

	wanted, line := queryNumber(r, "page"), queryNumber(r, "line")
	if line > 0 {
		wanted = 1 + slices.IndexFunc(pages, func(entries []record.Entry) bool {
			return slices.ContainsFunc(entries, func(e record.Entry) bool { return e.Line == line })
		})
	}

	data := conversationPage{
		frame:   s.frame(tabConversations, about.Title),
		About:   about,
		Skipped: condensed.Skipped,
		Paging:  conversationPagingAt(wanted, len(pages)),
	}

	data.Blocks = conversationBlocks(pages[data.Paging.Number-1], line)
	if data.Paging.Next == 0 {
		data.Files = writtenFiles(condensed.Files)
	}

	s.render(w, r, http.StatusOK, "conversation", data)
}

// openConversation reads the conversation that a request's address names.
func (s *site) openConversation(r *http.Request) (conversationRow, *transcript.Conversation, error) {
	sources, _, err := s.gatherConversations(r.Context())
	if err != nil {
		return conversationRow{}, nil, err
	}

	found, conversation, err := dream.OpenConversation(sources, r.PathValue("id"))
	if fault.Is(err, fault.NotFound) {
		err = fault.New(fault.NotFound, "This project has no such conversation.").
			WithHint("Agents delete their old ones. The rest are under Conversations.")
	}
	return conversationRowOf(found), conversation, err
}

// splitEntries returns at least one page, and cuts no entry.
func splitEntries(entries []record.Entry) [][]record.Entry {
	var pages [][]record.Entry
	start, size := 0, 0
	for i, entry := range entries {
		if i-start == entriesPerPage || size > entryBytesPerPage {
			pages = append(pages, entries[start:i])
			start, size = i, 0
		}
		size += len(entry.Text) + len(entry.Result)
	}
	return append(pages, entries[start:])
}

// conversationBlocks folds each run of calls into one block, and marks the first at line.
func conversationBlocks(entries []record.Entry, line int) []conversationBlock {
	var blocks []conversationBlock
	marked := line <= 0
	for _, entry := range entries {
		switch {
		case entry.Kind == record.User:
			blocks = append(blocks, conversationBlock{Kind: "user", Text: entry.Text})
		case entry.Kind == record.Agent:
			blocks = append(blocks, conversationBlock{Kind: "agent", Text: entry.Text})
		case len(blocks) == 0 || blocks[len(blocks)-1].Kind != "calls":
			blocks = append(blocks, conversationBlock{Kind: "calls"})
		}

		block := &blocks[len(blocks)-1]
		if block.Kind == "calls" {
			block.Calls = append(block.Calls, entry)
		}
		if entry.Outcome == transcript.Failed {
			block.Failed++
		}
		if !marked && entry.Line == line {
			block.Match, marked = true, true
		}
	}
	return blocks
}

func writtenFiles(files []record.File) []writtenFile {
	var shown []writtenFile
	for _, file := range files {
		cut := len(file.Content) > writtenBytesInFile
		file.Content = text.Head(file.Content, writtenBytesInFile)
		shown = append(shown, writtenFile{file, cut})
	}
	return shown
}
