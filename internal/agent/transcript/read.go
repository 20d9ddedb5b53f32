package transcript

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// ErrEmpty is wrapped by the error for input that was read in full, and in which
// nothing was said.
var ErrEmpty = errors.New("holds no messages")

const (
	readBuffer       = 256 << 10
	maxStrangers     = 1000 // leading records of no known format, before giving up
	maxConversations = 100_000
)

// ReadFile is [Read] for the file at path.
func ReadFile(path string) ([]*Conversation, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.NotFound, "transcript %s: %w", path, fs.ErrNotExist).WithHint("check the path")
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()

	if info, err := f.Stat(); err == nil && info.IsDir() {
		return nil, notConversation(path, "it is a folder").WithHint("name one transcript in it")
	}
	return Read(f, path)
}

// Read returns the conversations in r, which errors call name. There is at least
// one, and only an export has more. Input may be compressed with zstd.
//
// A damaged file gives its whole records; see [Conversation.Skipped].
//
// Memory is bounded. A text over 1 MiB keeps its start and its end. Past 32 MiB of
// events the oldest are dropped, the person's own words last, and counted in
// [Conversation.Dropped]; an export's conversations share 64 MiB, and the longest
// give way first. A line over 64 MiB is skipped and counted as unknown.
func Read(r io.Reader, name string) ([]*Conversation, error) {
	content, err := unpacked(r)
	if err != nil {
		return nil, fault.New(fault.Unreadable, "reading %s: %w", name, err)
	}
	defer content.Close()

	digest := sha256.New()
	in := bufio.NewReaderSize(text.NewReader(io.TeeReader(content, digest)), readBuffer)
	split := &splitter{in: in, line: 1}
	padded := skipPadding(in)
	if padded {
		split.cutAt.add(1)
	}

	head, err := in.Peek(readBuffer)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fault.New(fault.Unreadable, "reading %s: %w", name, err)
	}
	if padded && len(head) == 0 { // its records were lost, which is not to have had none
		return nil, notConversation(name, "it holds only NUL bytes")
	}
	if err := refuseUnreadable(head, name); err != nil {
		return nil, err
	}

	file := &reading{name: name, formats: formats(), share: maxKept}
	fenced := opensWith(head, "```json")
	if err := file.read(split, layoutOf(head)); fenced && fault.CodeOf(err) == fault.NotAConversation {
		return nil, notConversation(name, "its JSON is inside a Markdown fence").WithHint("delete the ``` lines around it")
	} else if err != nil {
		return nil, err
	}

	if _, err := io.Copy(io.Discard, in); err != nil {
		return nil, fault.New(fault.Unreadable, "reading %s: %w", name, err)
	}

	hash := "sha256:" + hex.EncodeToString(digest.Sum(nil))
	for _, c := range file.done {
		c.File, c.Hash = name, hash
	}

	file.done[0].Unknown += file.unknown
	file.done[0].Damaged = file.damaged
	for _, c := range file.done {
		c.damagedAt = split.cutAt
	}
	return file.done, nil
}

func notConversation(name, why string) *fault.Error {
	return fault.New(fault.NotAConversation, "%s is not a conversation: %s", name, why).WithHint(formatsHint)
}

func emptyConversation(name, why string) *fault.Error {
	return fault.New(fault.NotAConversation, "%s is not a conversation: %s %w", name, why, ErrEmpty).WithHint(formatsHint)
}

const formatsHint = `give an agent's session file, a chat export, or text whose turns start with "User:" and "Assistant:"`

func refuseUnreadable(head []byte, name string) error {
	switch {
	case len(bytes.TrimSpace(head)) == 0 && len(head) < readBuffer:
		return emptyConversation(name, "it is empty, and")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return notConversation(name, "it is an archive").WithHint("unpack it; an export's chats are in conversations.json")
	case bytes.HasPrefix(head, []byte("SQLite format 3\x00")):
		return notConversation(name, "it is an SQLite database").
			WithHint("for OpenCode, run `opencode export SESSION > session.json` and give that file")
	case isBinary(head):
		return notConversation(name, "it is not text").WithHint("save the chat as UTF-8 text")
	case text.EndsLinesInCR(string(head)):
		return notConversation(name, "its lines end in a bare carriage return").WithHint("save it with LF or CRLF line endings")
	}
	return nil
}

// isBinary tells a file that is no text from one that a crash padded with NUL bytes.
func isBinary(head []byte) bool {
	before, after, found := bytes.Cut(head[:min(len(head), 512)], []byte{0})
	paddedText := bytes.Contains(before, []byte("\n")) && len(bytes.Trim(after, "\x00")) == 0
	return found && !paddedText && layoutOf(head) == layoutText
}

// A reading routes the records of one input to their format.
type reading struct {
	name    string
	formats []format

	log     recordReader // set once a record has opened a log
	builder *builder     // the log's
	known   string       // the last format that matched
	unknown int
	damaged int
	missed  bool // a record of an unknown kind seems to hold a message

	done  []*Conversation
	kept  int // bytes in done
	share int // the most that one conversation may keep
}

func (r *reading) read(s *splitter, shape layout) error {
	var err error
	switch shape {
	case layoutText:
		b := newBuilder("text")
		err = readPasted(b, s)
		r.keep(b)
	case layoutLines:
		err = s.lines(r.record)
	default:
		err = s.values(shape, r.record)
	}

	if r.log != nil {
		r.log.finish()
		r.keep(r.builder)
	}

	switch {
	case errors.Is(err, errStrangers):
	case errors.Is(err, errTooLarge), errors.Is(err, errTooMany), errors.Is(err, errUnpacksTooLarge):
		return fault.New(fault.TooLarge, "%s:%d: %w", r.name, s.line, err).WithHint("save the conversation that you want in a file of its own")
	case errors.Is(err, errNotUTF8):
		return notConversation(r.name, err.Error()).WithHint("save it as UTF-8")
	case errors.Is(err, io.ErrUnexpectedEOF):
		if len(r.done) == 0 {
			return notConversation(r.name, "its JSON is cut short").WithHint("save or export it again")
		}
		r.unknown++
		r.damaged++
		s.cutAt.add(s.line)
	case err != nil:
		return fault.New(fault.Unreadable, "reading %s: %w", r.name, err)
	}

	switch {
	case len(r.done) > 0:
		return nil
	case s.oversize > 0:
		return fault.New(fault.TooLarge, "%s: %w", r.name, errTooLarge).WithHint("save the conversation that you want in a file of its own")
	case shape == layoutText:
		return notConversation(r.name, "no line says who is speaking")
	case r.known != "" && (r.missed || r.damaged > 0):
		return notConversation(r.name, "it is in the "+r.known+" format, but holds no messages that can be read")
	case r.known != "":
		return emptyConversation(r.name, "it is in the "+r.known+" format, but")
	}

	return notConversation(r.name, "it is not valid JSON of any known transcript format")
}

var (
	errStrangers = errors.New("no known format")
	errTooMany   = errors.New("there are over 100,000 conversations")
)

// record takes one record, which is "" if it was damaged or too large.
func (r *reading) record(raw string, line int) error {
	if raw == "" {
		r.damaged++
	}

	record := gjson.Parse(raw)
	if r.log == nil {
		i := slices.IndexFunc(r.formats, func(f format) bool { return record.IsObject() && f.matches(record) })
		if i < 0 {
			r.missed = r.missed || seemsSpoken(raw)
			r.unknown++
			if r.known == "" && r.unknown > maxStrangers {
				return errStrangers
			}
			return nil
		}

		f := r.formats[i]
		b := newBuilder(f.name)
		r.known = f.name
		if f.document != nil {
			b.begin(raw, line)
			f.document(b, record)
			r.keep(b)
			if len(r.done) > maxConversations {
				return errTooMany
			}
			return nil
		}

		r.builder, r.log = b, f.open(b)
	}

	r.builder.begin(raw, line)
	if !record.IsObject() || !r.log.record(record) {
		r.builder.Unknown++
		r.missed = r.missed || seemsSpoken(raw)
	}
	return nil
}

// seemsSpoken tells a message in a new form from the bookkeeping that agents
// write even when a session is opened and left.
func seemsSpoken(raw string) bool {
	keys := []string{`"role"`, `"message"`, `"content"`, `"text"`}
	return slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(raw, key) })
}

// keep adds a finished conversation. When an export outgrows the bound, its
// longest conversations give way first.
func (r *reading) keep(b *builder) {
	c := b.Conversation
	if len(c.Events)+len(c.Uses)+len(c.Commands) == 0 {
		r.unknown += c.Unknown
		return
	}

	c.ID, c.Title, c.Dir = clip(c.ID, maxName), clip(c.Title, maxName), clip(c.Dir, maxName)
	r.done = append(r.done, c)
	r.kept += shrink(c, r.share)
	for r.kept > maxExportKept && r.share > minShare {
		r.share, r.kept = r.share*3/4, 0
		for _, c := range r.done {
			r.kept += shrink(c, r.share)
		}
	}
}
