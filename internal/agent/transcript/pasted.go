package transcript

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/markdown"
	"github.com/shelf-skills/shelf/internal/base/text"
)

var errNotUTF8 = errors.New("its text is neither UTF-8 nor UTF-16")

// A pasted reads chat that was copied from a page or a terminal. The first marker
// fixes the style, so that a quotation in Markdown is not taken for a prompt.
type pasted struct {
	blockReader

	style    pasteStyle
	fence    markdown.Fence // the open code fence
	inTurn   bool
	kind     Kind
	lines    []string
	size     int
	asked    bool // some marker was the person's
	answered bool // some marker was the agent's
}

type pasteStyle int

const (
	styleUnknown pasteStyle = iota
	styleLabelled
	styleSpecStory
	styleTerminal
)

// maxTurn is how much of one turn is gathered before it is cut in two.
const maxTurn = 1 << 20

func readPasted(b *builder, s *splitter) error {
	p := &pasted{blockReader: blockReader{b: b}}
	var valid, invalid int
	for {
		number := s.line
		line, err := s.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}

		if strings.Contains(line, "\x00") {
			line = strings.ReplaceAll(line, "\x00", "")
			s.cutAt.add(number)
		}

		if !utf8.ValidString(line) {
			invalid++
		} else if utf8.RuneCountInString(line) < len(line) {
			valid++
		}

		line = strings.ReplaceAll(text.Unstyled(line), "\u00a0", " ") // pages and terminals indent with these
		p.line(strings.TrimRight(line, jsonSpace), number)
		if err != nil {
			break
		}
	}

	p.flush()
	if invalid > valid {
		return errNotUTF8
	}

	bothSpoke := p.asked && p.answered
	if !bothSpoke && p.style != styleSpecStory {
		b.Events = nil // a lone "> " or "user:" appears in many files that are not chats
	}
	return nil
}

func (p *pasted) line(line string, number int) {
	if kind, rest, ok := p.marker(line); ok {
		p.flush()
		p.inTurn, p.kind, p.fence, p.b.line = true, kind, markdown.Fence{}, number
		p.asked, p.answered = p.asked || kind == User, p.answered || kind != User
		line = rest
	}

	// People write a one-line block, or a divider, as "~~~ text ~~~".
	marks, info := markdown.ParseFence(line)
	if marks != "" && !strings.Contains(info, marks) {
		p.fence.Scan(line)
	}

	if !p.inTurn {
		if title, ok := strings.CutPrefix(line, "# "); ok && p.b.Title == "" {
			p.b.Title = title
		}
		return
	}

	if p.size > maxTurn {
		p.flush()
		p.b.line = number
		if p.style != styleLabelled && p.kind != User {
			p.inTurn = false // it may be the rest of a tool's output
			p.b.Dropped++
			return
		}
	}

	p.lines = append(p.lines, line)
	p.size += len(line) + 16
}

// marker reports whether line starts a turn, and gives what follows the marker.
func (p *pasted) marker(line string) (kind Kind, rest string, ok bool) {
	if p.style == styleTerminal {
		return terminalMarker(line)
	}
	if p.fence.IsOpen() {
		return 0, "", false
	}

	if p.style != styleLabelled {
		kind, ok = specStoryMarker(line)
		if ok || p.style == styleSpecStory {
			p.style = styleSpecStory
			return kind, "", ok
		}
	}

	kind, rest, ok = speakerLabel(line)
	if ok {
		if p.style == styleUnknown {
			p.inTurn, p.lines = false, nil // what came first was quotations
			p.asked, p.answered = false, false
			p.b.withdraw(0)
		}

		p.style = styleLabelled
		return kind, rest, true
	}

	if p.style == styleUnknown {
		kind, rest, ok = terminalMarker(line)
		if ok && kind != User {
			ok = p.inTurn
			if ok { // with no prompt before it, it is a bullet
				p.style = styleTerminal
			}
		}
	}
	return kind, rest, ok
}

// speakerLabel reads "User:", "**User:**", "## User", "You said:" and "用户：".
func speakerLabel(line string) (kind Kind, rest string, ok bool) {
	const longestLabel = 48

	if hasAnyPrefix(line, "  ", "\t", "* ") {
		return 0, "", false
	}

	bare := strings.TrimLeft(line, "#*_[【 ")
	label := bare
	end := strings.IndexAny(bare[:min(len(bare), longestLabel)], ":：】")
	switch {
	case end >= 0:
		_, size := utf8.DecodeRuneInString(bare[end:])
		label, rest = bare[:end], bare[end+size:]
		if hasAnyPrefix(line, "**", "__") && !strings.HasSuffix(label, line[:2]) {
			rest = strings.TrimPrefix(rest, line[:2])
		}
	case len(bare) > longestLabel, len(bare) == len(line):
		return 0, "", false
	}

	rest = strings.TrimLeft(rest, " :：")
	label = strings.ToLower(strings.Trim(label, "*_] "))
	switch strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(label, " said"), "说")) {
	case "user", "human", "you", "me", "用户", "用戶", "使用者", "我", "你", "您", "人类":
		return User, rest, true
	case "assistant", "ai", "agent", "bot", "chatgpt", "gpt", "claude", "gemini", "copilot", "github copilot", "codex", "cursor",
		"deepseek", "kimi", "qwen", "助手", "助理", "ai助手", "ai 助手", "机器人", "豆包", "通义千问", "文心一言":
		return Assistant, rest, true
	}
	return 0, "", false
}

func (p *pasted) flush() {
	lines := p.lines
	p.lines, p.size = nil, 0
	switch {
	case len(lines) == 0:
	case p.style == styleTerminal:
		p.terminalTurn(lines)
	case p.kind == User && slices.Contains(lines, "<user_query>"):
		p.typed(cursorPrompt(strings.Join(lines, "\n")))
	case p.kind != User && slices.ContainsFunc(lines, isCursorMarker):
		cursorTextTurn(p.b, lines)
	case p.kind == User:
		p.typed(withoutRules(strings.Join(lines, "\n")))
	case p.style == styleSpecStory:
		p.specStoryTurn(strings.Join(lines, "\n"))
	default:
		p.b.assistant(withoutRules(strings.Join(lines, "\n")))
	}
}

// withoutRules trims the horizontal rules that exports put between turns.
func withoutRules(s string) string {
	for {
		s = strings.TrimSpace(s)
		if s == "---" {
			return ""
		}

		trimmed := strings.TrimSuffix(strings.TrimPrefix(s, "---\n"), "\n---")
		if len(trimmed) == len(s) {
			return s
		}

		s = trimmed
	}
}
