// Package conversations finds the conversations that a command reads, and asks
// the user when several could be meant.
package conversations

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/app/picker"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/distill"
)

const offeredConversations = 15

// A Choice is what the command line says about which conversation to read.
type Choice struct {
	File         string // a transcript, or - for standard input
	Conversation string // an ID, a number or a title
	Last         bool   // the project's latest conversation
	Answer       string // the path of a model's reply, which may name its conversation
}

// Choose returns the conversation that choice means. It returns nil only when
// there is an answer, and no conversation was found to check it against.
func Choose(ctx context.Context, a *app.App, choice Choice, answer distill.Answer) (*transcript.Conversation, error) {
	var all []*transcript.Conversation
	var err error

	// Piped input is the conversation if nothing else names one. It is not read when
	// the answer is a folder, because an agent's shell may leave an idle pipe there.
	named := choice.File != "" || choice.Last
	stdinIsFree := choice.Answer != "-" && answer.Dir() == ""
	implied := !named && stdinIsFree && piped(a.Stdin)

	switch {
	case choice.File == "-":
		all, err = transcript.Read(a.Stdin, "standard input")
	case choice.File != "":
		all, err = transcript.ReadFile(choice.File)
	case implied:
		all, err = readIfAny(a.Stdin)
		if err == nil && all == nil {
			return projectConversation(ctx, a, choice, answer)
		}
	default:
		return projectConversation(ctx, a, choice, answer)
	}

	if err != nil {
		return nil, err
	}

	if choice.Conversation != "" {
		return namedConversation(a, all, choice.Conversation)
	}
	return oneConversation(a, all, all)
}

func piped(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

// readIfAny returns nil for input that is empty.
func readIfAny(file *os.File) ([]*transcript.Conversation, error) {
	input := bufio.NewReader(file)
	if _, err := input.Peek(1); errors.Is(err, io.EOF) {
		return nil, nil
	}
	return transcript.Read(input, "standard input")
}

// projectConversation chooses among those that the agents keep of this project.
func projectConversation(ctx context.Context, a *app.App, choice Choice, answer distill.Answer) (*transcript.Conversation, error) {
	named := choice.Last || choice.Conversation != "" || choice.Answer != ""
	if !named && !a.Interactive() {
		return nil, fault.Usage("shelf distill needs a conversation").WithHint("run shelf distill --last, or name a file")
	}

	root, dirs, err := a.Folders()
	if err != nil {
		return nil, err
	}

	files, err := projectTranscripts(ctx, a, root, dirs)
	if err != nil {
		return nil, err
	}

	kept := distill.Conversations{Files: files, Warn: func(err error) { a.Warn("skipped: %v", err) }}

	var found *transcript.Conversation
	switch {
	case choice.Conversation != "":
		found = kept.WithID(choice.Conversation)
	case choice.Answer != "":
		found = kept.Behind(answer, distill.PinOf(root, dirs))
		if found == nil && !choice.Last {
			return nil, nil
		}
	case choice.Last:
		found = kept.Running()
	}

	if found != nil {
		return found, nil
	}

	limit := offeredConversations
	if choice.Last && choice.Conversation == "" {
		limit = 1
	}

	recent := kept.Recent(limit)
	switch {
	case len(recent) == 0:
		return nil, fault.New(fault.NoConversation, "found no conversation of Claude Code, Codex or Gemini CLI for %s", root).
			WithHint("name a transcript, an export or pasted chat: shelf distill FILE")
	case choice.Conversation != "":
		return namedConversation(a, recent, choice.Conversation)
	case choice.Last:
		return recent[0], nil
	}
	return pickConversation(a, "This project's latest conversations", recent)
}

func firstWords(c *transcript.Conversation) transcript.Event {
	for _, event := range c.Events {
		if event.Kind == transcript.User {
			return event
		}
	}
	return transcript.Event{}
}

// Title returns a conversation's title or first words, on one line and without secrets.
func Title(c *transcript.Conversation) string {
	return app.Clip(text.Line(secret.Scrub(cmp.Or(c.Title, firstWords(c).Text))), 100)
}

func namedConversation(a *app.App, all []*transcript.Conversation, wanted string) (*transcript.Conversation, error) {
	n, err := strconv.Atoi(wanted)
	if err == nil && n >= 1 && n <= len(all) {
		return all[n-1], nil
	}

	var exact, partial []*transcript.Conversation
	for _, c := range all {
		if c.ID == wanted || strings.EqualFold(c.Title, wanted) {
			exact = append(exact, c)
		} else if strings.Contains(strings.ToLower(Title(c)), strings.ToLower(wanted)) {
			partial = append(partial, c)
		}
	}

	if len(exact) > 0 {
		return oneConversation(a, exact, all)
	}
	if len(partial) == 0 {
		return nil, fault.Usage("no conversation is %q; there are: %s", wanted, numberedConversations(all, all)).
			WithHint("give --conversation an ID, a number, or part of a title")
	}
	return oneConversation(a, partial, all)
}

// oneConversation returns the only candidate, or asks which. Candidates keep their numbers in all.
func oneConversation(a *app.App, candidates, all []*transcript.Conversation) (*transcript.Conversation, error) {
	if len(candidates) == 1 {
		return candidates[0], nil
	}
	if a.Interactive() {
		return pickConversation(a, "There are several conversations", candidates)
	}

	return nil, fault.Usage("there are %d conversations: %s", len(candidates), numberedConversations(candidates, all)).
		WithHint("pick one with --conversation N, or --conversation TITLE")
}

func numberedConversations(shown, all []*transcript.Conversation) string {
	const limit = 20

	titles := make([]string, len(shown))
	for i, c := range shown[:min(limit, len(shown))] {
		titles[i] = fmt.Sprintf("%d %q", slices.Index(all, c)+1, Title(c))
	}
	return text.Some(titles, limit)
}

func pickConversation(a *app.App, title string, all []*transcript.Conversation) (*transcript.Conversation, error) {
	items := make([]picker.Item, len(all))
	for i, c := range all {
		items[i] = picker.Item{Name: c.Format, About: Title(c)}
		if started := firstWords(c).Time; !started.IsZero() {
			items[i].Name += " " + started.Local().Format(time.DateOnly)
		}
	}

	picked, err := a.Pick(title, items, false)
	if err != nil {
		return nil, err
	}
	if len(picked) == 0 {
		return nil, fault.New(fault.NothingChosen, "nothing was chosen")
	}
	return all[picked[0]], nil
}
