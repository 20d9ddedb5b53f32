package cli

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

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/distill"
)

const offeredConversations = 15

// chooseConversation returns nil only for an answer that has none to be checked against.
func (a *app) chooseConversation(ctx context.Context, opts distillOptions, answer distill.Answer) (*transcript.Conversation, error) {
	var all []*transcript.Conversation
	var err error

	// An agent's shell may have an idle pipe for its input, so a folder never waits on that.
	implied := opts.file == "" && !opts.last && opts.answer != "-" && answer.Dir() == "" && piped(a.stdin)
	switch {
	case opts.file == "-":
		all, err = transcript.Read(a.stdin, "standard input")
	case opts.file != "":
		all, err = transcript.ReadFile(opts.file)
	case implied:
		all, err = readIfAny(a.stdin)
		if err == nil && all == nil {
			return a.projectConversation(ctx, opts, answer)
		}
	default:
		return a.projectConversation(ctx, opts, answer)
	}

	if err != nil {
		return nil, err
	}

	if opts.conversation != "" {
		return a.namedConversation(all, opts.conversation)
	}
	return a.oneConversation(all, all)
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
func (a *app) projectConversation(ctx context.Context, opts distillOptions, answer distill.Answer) (*transcript.Conversation, error) {
	if !opts.last && opts.conversation == "" && opts.answer == "" && !a.interactive() {
		return nil, fault.Usage("shelf distill needs a conversation").WithHint("run shelf distill --last, or name a file")
	}

	root, dirs, err := a.folders()
	if err != nil {
		return nil, err
	}

	files, err := a.projectTranscripts(ctx, root, dirs)
	if err != nil {
		return nil, err
	}

	kept := distill.Conversations{Files: files, Warn: func(err error) { a.warn("skipped: %v", err) }}

	var found *transcript.Conversation
	switch {
	case opts.conversation != "":
		found = kept.WithID(opts.conversation)
	case opts.answer != "":
		found = kept.Behind(answer, distill.PinOf(root, dirs))
		if found == nil && !opts.last {
			return nil, nil
		}
	case opts.last:
		found = kept.Running()
	}

	if found != nil {
		return found, nil
	}

	limit := offeredConversations
	if opts.last && opts.conversation == "" {
		limit = 1
	}

	recent := kept.Recent(limit)
	switch {
	case len(recent) == 0:
		return nil, fault.New(fault.NoConversation, "found no conversation of Claude Code, Codex or Gemini CLI for %s", root).
			WithHint("name a transcript, an export or pasted chat: shelf distill FILE")
	case opts.conversation != "":
		return a.namedConversation(recent, opts.conversation)
	case opts.last:
		return recent[0], nil
	}
	return a.pickConversation("This project's latest conversations", recent)
}

func firstWords(c *transcript.Conversation) transcript.Event {
	for _, event := range c.Events {
		if event.Kind == transcript.User {
			return event
		}
	}
	return transcript.Event{}
}

func conversationTitle(c *transcript.Conversation) string {
	return clip(text.Line(secret.Scrub(cmp.Or(c.Title, firstWords(c).Text))), 100)
}

func (a *app) namedConversation(all []*transcript.Conversation, wanted string) (*transcript.Conversation, error) {
	if n, err := strconv.Atoi(wanted); err == nil && n >= 1 && n <= len(all) {
		return all[n-1], nil
	}

	var exact, partial []*transcript.Conversation
	for _, c := range all {
		if c.ID == wanted || strings.EqualFold(c.Title, wanted) {
			exact = append(exact, c)
		} else if strings.Contains(strings.ToLower(conversationTitle(c)), strings.ToLower(wanted)) {
			partial = append(partial, c)
		}
	}

	if len(exact) > 0 {
		return a.oneConversation(exact, all)
	}
	if len(partial) == 0 {
		return nil, fault.Usage("no conversation is %q; there are: %s", wanted, numberedConversations(all, all)).
			WithHint("give --conversation an ID, a number, or part of a title")
	}
	return a.oneConversation(partial, all)
}

// oneConversation settles on one of the candidates, which are numbered as in all.
func (a *app) oneConversation(candidates, all []*transcript.Conversation) (*transcript.Conversation, error) {
	if len(candidates) == 1 {
		return candidates[0], nil
	}
	if a.interactive() {
		return a.pickConversation("There are several conversations", candidates)
	}

	return nil, fault.Usage("there are %d conversations: %s", len(candidates), numberedConversations(candidates, all)).
		WithHint("pick one with --conversation N, or --conversation TITLE")
}

func numberedConversations(shown, all []*transcript.Conversation) string {
	const limit = 20

	titles := make([]string, len(shown))
	for i, c := range shown[:min(limit, len(shown))] {
		titles[i] = fmt.Sprintf("%d %q", slices.Index(all, c)+1, conversationTitle(c))
	}
	return text.Some(titles, limit)
}

func (a *app) pickConversation(title string, all []*transcript.Conversation) (*transcript.Conversation, error) {
	rows := make([][]string, len(all))
	for i, c := range all {
		rows[i] = []string{c.Format, conversationTitle(c)}
		if started := firstWords(c).Time; !started.IsZero() {
			rows[i][0] += " " + started.Local().Format(time.DateOnly)
		}
	}

	picked, err := a.pick(title, rows, false)
	if err != nil {
		return nil, err
	}
	if len(picked) == 0 {
		return nil, fault.New(fault.NothingChosen, "nothing was chosen")
	}
	return all[picked[0]], nil
}
