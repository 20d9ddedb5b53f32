package scan

import (
	"bytes"
	"path"
	"strings"
)

// A language is a family of languages that write comments and variables alike.
type language int

const (
	mixed  language = iota // data, output or unlabelled text, with perhaps a command in it
	shell                  // $NAME reads the environment
	python                 // # comments and docstrings; also Ruby and Perl
	curly                  // comments as in C
)

func (l language) isProgram() bool { return l == python || l == curly }

// languageNamed takes a file's extension or a code block's label.
func languageNamed(name string) language {
	switch {
	case listed(" sh bash zsh fish shell console terminal ps1 powershell pwsh bat cmd dockerfile makefile ", name):
		return shell
	case listed(" py python python3 rb ruby pl perl r ", name):
		return python
	case listed(" js mjs cjs jsx javascript node ts mts tsx typescript go rs rust java kotlin swift cs csharp php ", name):
		return curly
	}
	return mixed
}

func fenceLanguage(info string) language { return languageNamed(strings.ToLower(firstName(info))) }

func fileLanguage(name, extension string, data []byte, isScript bool) (language, bool) {
	base := strings.ToLower(path.Base(name))
	if extension == "" {
		extension = base
	}
	if named := languageNamed(extension); named != mixed {
		return named, true
	}

	if bytes.HasPrefix(data, []byte("#!")) {
		interpreter, _, _ := strings.Cut(string(data[:min(len(data), 100)]), "\n")
		switch {
		case containsAny(interpreter, "python", "uv run", "ruby", "perl"):
			return python, true
		case containsAny(interpreter, "node", "deno", "bun", "php"):
			return curly, true
		}
		return shell, true
	}

	if isScript {
		isBinary := bytes.IndexByte(data[:min(len(data), 16)], 0) >= 0
		return shell, !isBinary
	}
	return mixed, base == "package.json" || listed(" html htm yml yaml ", extension)
}

// withoutComment returns the code on a trimmed line, and notes what the line leaves open.
func (s *scanner) withoutComment(line string) string {
	if s.commentEnd == "" {
		line = s.openBlockComment(line)
	}

	if s.commentEnd != "" {
		_, rest, closed := strings.Cut(line, s.commentEnd)
		if !closed {
			return ""
		}
		line, s.commentEnd = strings.TrimSpace(rest), ""
	}

	marker := "#"
	if s.language == curly {
		marker = "//"
	}

	for i := 0; i < len(line); i++ {
		c := line[i]
		switch {
		case c == '\\':
			i++
		case s.quote != 0:
			if c == s.quote {
				s.quote = 0
			}
		case c == '"' || c == '\'' || c == '`' && s.language == curly:
			s.quote = c
		case (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') && strings.HasPrefix(line[i:], marker):
			return strings.TrimSpace(line[:i])
		}
	}
	return line
}

// openBlockComment returns line without the mark of a block comment that starts it.
func (s *scanner) openBlockComment(line string) string {
	switch {
	case s.language == curly && strings.HasPrefix(line, "/*"):
		s.commentEnd = "*/"
		return line[2:]
	case s.language == shell && strings.HasPrefix(line, "<#"):
		s.commentEnd = "#>"
		return line[2:]
	case s.language != python:
		return line
	}

	// Triple quotes open a docstring only where they start a statement.
	for _, quotes := range []string{`"""`, `'''`} {
		odd := strings.Count(line, quotes)%2 == 1
		switch {
		case s.longString == quotes && odd:
			s.longString = ""
		case s.longString != "":
		case strings.HasPrefix(line, quotes) && len(s.lineStarts) == 0:
			s.commentEnd = quotes
			return line[3:]
		case odd:
			s.longString = quotes
		}
	}
	return line
}
