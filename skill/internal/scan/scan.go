// Package scan reads code and commands as text, and finds the hosts that they
// contact, the credentials that they read and the downloads that they run.
//
// It knows no language's grammar, only comments, quotes and the usual
// spellings. It passes over prose, comments, printed messages and placeholders.
// Its time is linear in the length of the text.
package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/markdown"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Kind is a sort of [Fact].
type Kind string

// The kinds of fact.
const (
	Host          Kind = "host"
	Credential    Kind = "credential"
	PipedDownload Kind = "piped-download"

	// A StoredHost is in a program's data. It is contacted only if some code [UsesNetwork].
	StoredHost Kind = "stored-host"
)

// A Fact is something that code does, and the line that shows it.
type Fact struct {
	Kind  Kind
	Value string
	Line  int
}

// File scans a script, source file or Markdown document. Any other file has no facts.
func File(name string, data []byte, isScript bool) []Fact {
	extension := strings.TrimPrefix(strings.ToLower(path.Ext(name)), ".")
	if !isScript && slices.Contains([]string{"md", "mdx", "markdown"}, extension) {
		return Markdown(text.Decode(data), 1)
	}

	language, known := fileLanguage(name, extension, data, isScript)
	if !known {
		return nil
	}

	s := scanner{language: language, source: text.Decode(data)}
	s.indirect = language.isProgram() && readsNamedVariables(s.source)
	s.read(s.source, 1)
	if isTestFile(name) {
		return slices.DeleteFunc(s.facts, func(fact Fact) bool { return fact.Kind == StoredHost })
	}
	return s.facts
}

// Shell scans a command that starts on the given line.
func Shell(command string, line int) []Fact {
	s := scanner{language: shell}
	s.read(command, line)
	return s.facts
}

// Markdown scans the code blocks and inline commands of a document that starts on the given line.
func Markdown(document string, first int) []Fact {
	var facts []Fact
	var fence markdown.Fence
	var block scanner
	number := first - 1
	for line := range strings.Lines(document) {
		number++
		wasOpen := fence.IsOpen()
		switch {
		case !fence.Scan(line):
			facts = append(facts, inlineCommands(line, number)...)
		case !wasOpen:
			_, info := markdown.ParseFence(line)
			block = scanner{language: fenceLanguage(info), sample: true}
		case fence.IsOpen():
			block.readLine(line, number)
		default:
			block.endStatement()
			facts = append(facts, block.facts...)
			block = scanner{}
		}
	}

	// The last block may never be closed.
	block.endStatement()
	return append(facts, block.facts...)
}

// inlineCommands scans the code spans of a line of prose. A span of one word only names something.
func inlineCommands(line string, number int) []Fact {
	var facts []Fact
	inSpan := false
	for part := range strings.SplitSeq(line, "`") {
		if inSpan && strings.Contains(part, " ") && signs().anyIn(part) {
			s := scanner{language: mixed, sample: true}
			s.read(part, number)
			facts = append(facts, s.facts...)
		}
		inSpan = !inSpan
	}
	return facts
}

// A scanner joins lines into statements, without their comments, and collects what each does.
type scanner struct {
	language language
	sample   bool // the code is in a document, where most addresses are only illustrations
	facts    []Fact

	source   string // the whole file, if the code is one
	indirect bool   // it reads the environment by names that it keeps in strings
	lookups  int    // searches of source so far

	collection string // the lower-case name of the open list or table
	depth      int    // its open brackets
	heredocEnd string // what closes the open here-document, which is only printed

	commentEnd string          // what closes the open block comment
	longString string          // what closes Python's open triple-quoted string
	assigned   map[string]bool // shell variables that the code has set itself

	statement  []byte
	firstLine  int
	lineStarts []int // in statement
	quote      byte  // open at the end of statement
}

func (s *scanner) read(code string, number int) {
	for line := range strings.Lines(code) {
		s.readLine(line, number)
		number++
	}
	s.endStatement()
}

// A stray quote or bracket joins no more lines than this.
const maxStatementLines = 60

func (s *scanner) readLine(line string, number int) {
	line = strings.TrimSpace(line)
	switch {
	case s.heredocEnd == "":
		if s.language == shell && !s.sample {
			s.heredocEnd = printedHeredoc(line)
		}
	case line == s.heredocEnd:
		s.heredocEnd = ""
	default:
		// The shell still expands variables and commands in the text.
		line = `echo "` + strings.ReplaceAll(line, `"`, "") + `"`
	}

	line = s.withoutComment(line)
	if len(s.lineStarts) == 0 {
		s.firstLine = number
	}

	s.lineStarts = append(s.lineStarts, len(s.statement))
	s.statement = append(s.statement, strings.TrimSuffix(line, `\`)...)
	s.statement = append(s.statement, ' ')
	if !s.continues(line) || len(s.lineStarts) == maxStatementLines {
		s.endStatement()
	}
}

// continues reports whether the statement goes on after line.
func (s *scanner) continues(line string) bool {
	if line == "" {
		return false
	}

	last := line[len(line)-1]
	if s.language.isProgram() {
		return strings.IndexByte(`\(=|?`, last) >= 0
	}

	// The body of a request often spans lines, and the address may follow it.
	inRequestBody := s.quote != 0 && strings.Contains(string(s.statement[:min(len(s.statement), 60)]), "curl ")
	endsInPipe := last == '|' && line[0] != '|' && !strings.HasSuffix(line, ": |")
	return inRequestBody || endsInPipe || last == '\\' || last == '(' || strings.HasSuffix(line, " `")
}

func (s *scanner) endStatement() {
	statement := strings.TrimSpace(string(s.statement))
	if signs().anyIn(statement) {
		s.findAddresses(statement)
		s.findCredentials(statement)
		s.findCommands(statement)
	}

	s.noteCollection(statement)
	s.statement, s.lineStarts, s.quote = s.statement[:0], s.lineStarts[:0], 0
}

// report records a fact found at an offset in the statement. An empty value is no fact.
func (s *scanner) report(kind Kind, value string, at int) {
	if kind == Host && s.sample {
		value = withoutPlaceholder(value)
	}
	if value == "" {
		return
	}

	lines, _ := slices.BinarySearch(s.lineStarts, at+1)
	s.facts = append(s.facts, Fact{Kind: kind, Value: strings.Clone(value), Line: s.firstLine + lines - 1})
}

// listed reports whether word is in list, whose words each have a space on both sides.
func listed(list, word string) bool {
	return word != "" && len(word) < 30 && !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

func isNameChar(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// firstName returns the identifier that s starts with.
func firstName(s string) string {
	end := 0
	for end < len(s) && isNameChar(rune(s[end])) {
		end++
	}
	return s[:end]
}

// lastName returns the identifier that s ends with.
func lastName(s string) string { return s[len(strings.TrimRightFunc(s, isNameChar)):] }

// lead returns the text just before an offset. The bound keeps a long line linear.
func lead(statement string, at int) string { return statement[max(0, at-100):at] }
