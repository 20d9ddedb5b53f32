package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxRecord = 64 << 20
	maxDepth  = 1000
	jsonSpace = " \t\r\n"
)

var errTooLarge = errors.New("a record is over the limit of 64 MiB")

// A layout is how the records of an input are laid out.
type layout int

const (
	layoutText    layout = iota
	layoutLines          // an object on each line
	layoutObjects        // indented objects
	layoutArray          // the elements of the first array
)

func layoutOf(head []byte) layout {
	if bytes.IndexByte(head, 0) >= 0 {
		head = bytes.Join(bytes.FieldsFunc(head, func(r rune) bool { return r == 0 }), []byte("\n"))
	}

	head = bytes.TrimLeft(head, jsonSpace)
	first, rest, _ := bytes.Cut(head, []byte("\n"))
	first = bytes.TrimSpace(first)
	switch {
	case opensWith(head, "[", "{"), opensWith(head, "[", "]"), opensWith(head, "{", `"conversations"`, ":", "["):
		return layoutArray
	case !opensWith(head, "{") && logFollows(head):
		return layoutLines
	case !opensWith(head, "{", `"`) && !opensWith(head, "{", "}"):
		return layoutText
	case bytes.HasPrefix(rest, []byte(`{"`)), whole(string(first)):
		return layoutLines
	case bytes.Contains(first, []byte(`}{"`)), len(first) > 1 && logFollows(head):
		return layoutLines // its first line is damaged
	case len(rest) == 0 && len(head) > readBuffer/2:
		return layoutLines // a first line longer than the head
	}

	return layoutObjects
}

// logFollows finds a log under a few stray lines: a comment, a shell prompt, or
// the end of a record that was cut. A chat that quotes a record is still a chat.
func logFollows(head []byte) bool {
	const maxStrayLines = 8

	for range maxStrayLines {
		first, rest, _ := bytes.Cut(head, []byte("\n"))
		line := strings.Trim(string(first), jsonSpace)
		if whole(line) {
			return slices.ContainsFunc(formats(), func(f format) bool { return f.matches(gjson.Parse(line)) })
		}
		if _, _, speaker := speakerLabel(line); speaker || hasAnyPrefix(line, "```", "> ", "❯ ", "_**") {
			return false
		}

		head = rest
	}

	return false
}

func opensWith(data []byte, tokens ...string) bool {
	for _, token := range tokens {
		var ok bool
		data, ok = bytes.CutPrefix(bytes.TrimLeft(data, jsonSpace), []byte(token))
		if !ok {
			return false
		}
	}
	return true
}

// A splitter cuts a stream into records, holding one at a time.
type splitter struct {
	in       *bufio.Reader
	line     int      // of the next byte
	cutAt    lineList // where something could not be read
	oversize int      // lines skipped for their size
}

// A pile gathers a record in pieces, which costs less than a growing buffer.
type pile struct {
	pieces []string
	size   int
}

func (p *pile) add(piece []byte) {
	p.size += len(piece)
	if p.size > maxRecord {
		p.pieces = nil
		return
	}
	p.pieces = append(p.pieces, string(piece))
}

func (p *pile) String() string { return strings.Join(p.pieces, "") }

// next returns the next line with its ending, or "" for one that is too long.
// The error is io.EOF for the last line.
func (s *splitter) next() (string, error) {
	s.line++
	piece, err := s.in.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return string(piece), err
	}

	var p pile
	for p.add(piece); errors.Is(err, bufio.ErrBufferFull); p.add(piece) {
		piece, err = s.in.ReadSlice('\n')
	}

	if p.size > maxRecord {
		s.oversize++
	}
	return p.String(), err
}

// lines yields each record of JSONL, and "" for damage. A cut last line may be
// one that the agent is still writing, so it is only noted.
func (s *splitter) lines(yield func(raw string, line int) error) error {
	for {
		line, oversize := s.line, s.oversize
		raw, err := s.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}

		var stop error
		raw = strings.Trim(raw, jsonSpace)
		switch {
		case whole(raw) && strings.IndexByte(raw, 0) < 0:
			stop = yield(raw, line)
		case strings.HasPrefix(raw, "//"):
		case s.oversize > oversize:
			s.cutAt.add(line)
			stop = yield("", line)
		case raw != "":
			stop = s.damagedLine(raw, line, err != nil, yield)
		}

		if stop != nil || err != nil {
			return stop
		}
	}
}

func (s *splitter) damagedLine(raw string, line int, last bool, yield func(raw string, line int) error) error {
	records, lost := []string{closeDocument(raw)}, true
	if records[0] == "" {
		records, lost = salvage(raw)
	}

	if lost {
		s.cutAt.add(line)
	}
	if lost && !last {
		records = append(records, "")
	}

	for _, record := range records {
		if err := yield(record, line); err != nil {
			return err
		}
	}
	return nil
}

// whole reports whether raw is one object whose strings and brackets all close.
// That finds a cut record several times faster than validating it.
func whole(raw string) bool {
	n, closed := objectLength(raw)
	return closed && n == len(raw)
}

// objectLength scans the object that raw starts with, and gives how far it went.
func objectLength(raw string) (n int, closed bool) {
	if !strings.HasPrefix(raw, "{") {
		return 0, false
	}

	depth := 0
	for i := 0; i < len(raw); i++ {
		switch raw[i] {
		case '"':
			i = closingQuote(raw, i)
			if i < 0 {
				return len(raw), false
			}
		case '{', '[':
			depth++
			if depth > maxDepth {
				return i, false
			}
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1, true
			}
		}
	}

	return len(raw), false
}

// closingQuote finds the end of the string that opens at raw[open], or gives -1.
func closingQuote(raw string, open int) int {
	for i := open; ; {
		n := strings.IndexByte(raw[i+1:], '"')
		if n < 0 {
			return -1
		}

		i += n + 1
		escaped := false
		for j := i - 1; raw[j] == '\\'; j-- {
			escaped = !escaped
		}

		if !escaped {
			return i
		}
	}
}

// values yields each object of an indented file or of an array.
func (s *splitter) values(shape layout, yield func(raw string, line int) error) error {
	inArray := false
	for {
		c, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && inArray:
			return io.ErrUnexpectedEOF
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case c == '\n':
			s.line++
		case c == 0:
			s.cutAt.add(s.line)
		case c == '[':
			inArray = true
		case c == ']':
			inArray = false
		case c == '{' && (inArray || shape == layoutObjects):
			line := s.line
			raw, err := s.object()
			if errors.Is(err, io.ErrUnexpectedEOF) {
				if closed := closeDocument(raw); closed != "" {
					return errors.Join(yield(closed, line), err)
				}
			}

			if err != nil {
				return err
			}

			if at := strings.IndexByte(raw, 0); at >= 0 {
				s.cutAt.add(line + strings.Count(raw[:at], "\n"))
				raw = withoutPadding(raw)
			} else if !whole(raw) || !gjson.Valid(raw) {
				s.cutAt.add(line)
				raw = ""
			}

			if err := yield(raw, line); err != nil {
				return err
			}
		}
	}
}

// object reads to the end of the object whose opening brace was just read.
func (s *splitter) object() (string, error) {
	p := pile{pieces: []string{"{"}}
	depth, quoted, escaped := 1, false, false
	for depth > 0 {
		if _, err := s.in.Peek(1); errors.Is(err, io.EOF) {
			return p.String(), io.ErrUnexpectedEOF
		} else if err != nil {
			return "", err
		}

		piece, _ := s.in.Peek(s.in.Buffered())
		n := 0
		for ; n < len(piece) && depth > 0; n++ {
			switch c := piece[n]; {
			case escaped:
				escaped = false
			case c == '"':
				quoted = !quoted
			case quoted:
				escaped = c == '\\'
			case c == '{':
				depth++
			case c == '}':
				depth--
			}
		}

		p.add(piece[:n])
		if p.size > maxRecord {
			return "", errTooLarge
		}

		s.line += bytes.Count(piece[:n], []byte("\n"))
		_, _ = s.in.Discard(n) // it is all buffered
	}

	return p.String(), nil
}
