package distill

import (
	"github.com/shelf-skills/shelf/internal/agent/locate"

	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// Conversations are those that the agents keep of one project.
type Conversations struct {
	Files []locate.File // newest first
	Warn  func(error)   // told of each file that cannot be read
}

// each visits the conversations in which a person spoke, newest first, until visit returns false.
func (all Conversations) each(wanted func(locate.File) bool, visit func(*transcript.Conversation) bool) {
	for _, file := range all.Files {
		if file.SubAgent || file.Doubt != "" || !wanted(file) {
			continue
		}

		found, err := transcript.ReadFile(file.Path)
		if err != nil {
			all.Warn(err)
		}

		for _, c := range found {
			spoke := slices.ContainsFunc(c.Events, func(e transcript.Event) bool { return e.Kind == transcript.User })
			if spoke && !visit(c) {
				return
			}
		}
	}
}

func anyFile(locate.File) bool { return true }

// Recent returns the newest conversations.
func (all Conversations) Recent(limit int) []*transcript.Conversation {
	var recent []*transcript.Conversation
	all.each(anyFile, func(c *transcript.Conversation) bool {
		recent = append(recent, c)
		return len(recent) < limit
	})
	return recent
}

// WithID returns the conversation that has an ID, or nil.
func (all Conversations) WithID(id string) *transcript.Conversation {
	var found *transcript.Conversation
	keepLooking := func(c *transcript.Conversation) bool {
		if c.ID == id || filepath.Base(c.File) == id {
			found = c
		}
		return found == nil
	}

	// Most agents put the ID in the file's name.
	all.each(func(file locate.File) bool { return strings.Contains(filepath.Base(file.Path), id) }, keepLooking)
	if found == nil {
		all.each(anyFile, keepLooking)
	}
	return found
}

// Running returns the conversation whose agent started this process, or nil.
func (all Conversations) Running() *transcript.Conversation {
	for _, name := range []string{"CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"} {
		if id := os.Getenv(name); id != "" {
			if c := all.WithID(id); c != nil {
				return c
			}
		}
	}
	return nil
}

// Behind returns the conversation that an answer was made of, or nil if there
// is none at all. The latest one is only the last resort, since another may
// have begun meanwhile.
func (all Conversations) Behind(answer Answer, pin Pin) *transcript.Conversation {
	pinned, at := pin.load()
	author := all.authorOf(answer)
	if author == nil {
		author = all.Running()
	}

	// An agent may have asked for another conversation's request, and answered that.
	if pinned != nil && (author == nil || askedForARequest(author, at)) {
		return pinned
	}
	if author != nil {
		return author
	}

	if latest := all.Recent(1); len(latest) > 0 {
		return latest[0]
	}
	return nil
}

// authorOf finds the conversation that wrote the answer's SKILL.md in the last hours.
func (all Conversations) authorOf(answer Answer) *transcript.Conversation {
	const maxAge = 6 * time.Hour

	if answer.dir == "" {
		return nil
	}

	var author *transcript.Conversation
	all.each(func(file locate.File) bool { return time.Since(file.Modified) < maxAge }, func(c *transcript.Conversation) bool {
		for _, written := range c.WrittenFiles() {
			if dir, err := fsx.Resolve(filepath.Dir(written.Path)); err == nil && dir == answer.dir {
				author = c
			}
		}
		return author == nil
	})
	return author
}

func askedForARequest(c *transcript.Conversation, at time.Time) bool {
	const slack = 10 * time.Minute

	return slices.ContainsFunc(c.Events, func(e transcript.Event) bool {
		asked := e.Call != nil && strings.Contains(e.Call.Command, "distill") && strings.Contains(e.Call.Command, "--request")
		return asked && (e.Time.IsZero() || e.Time.Sub(at).Abs() < slack)
	})
}
