package evidence

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	scriptLimit = 16 << 10 // bytes; more is a program, not a command
	stepLimit   = 220
)

// A step is one command of a script that does something, without its wrappers.
type step struct {
	text   string   // as it could be run again, with its folder and variables
	words  []string // the program and its arguments
	key    string   // the same for repeats
	masked bool     // a pipe or "||" hid its exit status
}

// name is the program with its subcommands, such as "npm run lint".
func (s step) name() string {
	name := []string{path.Base(s.words[0])}
	for _, w := range s.words[1:min(len(s.words), 3)] {
		if strings.ContainsAny(w, `/."'<=`) || w[0] == '-' {
			break
		}
		name = append(name, w)
	}
	return strings.Join(name, " ")
}

func (s step) verifies() bool {
	if len(s.words) > 2 && s.words[1] == "-m" {
		return checks.includes(s.words[2])
	}
	name := s.name()
	if _, action, ok := strings.Cut(name, " "); ok && strings.Contains(s.words[0], "/") && !checks.includes(path.Base(s.words[0])) {
		name = action // a script does what its argument says, whatever it is called
	}
	return s.words[0] != "git" && fold(name).has(checks)
}

// A splitter takes a script apart.
type splitter struct {
	source  string
	project string
	dir     string   // where a cd went, if not to the project
	exports []string // NAME=value
	steps   []step
}

// splitScript returns the steps of a script, or none if it does not parse.
func splitScript(script, project string) []step {
	if len(script) > scriptLimit {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	s := &splitter{source: script, project: project}
	for _, stmt := range file.Stmts {
		s.statement(stmt, false)
	}
	return s.steps
}

func (s *splitter) text(n syntax.Node) string {
	end := min(int(n.End().Offset()), len(s.source))
	return relative(s.source[min(int(n.Pos().Offset()), end):end], s.project)
}

func (s *splitter) statement(stmt *syntax.Stmt, masked bool) {
	if stmt == nil {
		return
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		switch {
		case cmd.Op == syntax.AndStmt:
			s.statement(cmd.X, masked)
			s.statement(cmd.Y, masked)
		case cmd.Op == syntax.OrStmt, filters.includes(program(cmd.Y)):
			s.statement(cmd.X, true)
		default:
			s.pipeline(cmd, masked)
		}
	case *syntax.Subshell:
		dir := s.dir
		for _, inner := range cmd.Stmts {
			s.statement(inner, masked)
		}
		s.dir = dir
	case *syntax.TimeClause:
		s.statement(cmd.Stmt, masked)
	case *syntax.DeclClause:
		for _, assign := range cmd.Args {
			if assign.Value != nil {
				s.exports = append(s.exports, s.text(assign))
			}
		}
	case *syntax.CallExpr:
		s.call(stmt, cmd, masked)
	}
}

func program(stmt *syntax.Stmt) string {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

// pipeline keeps a pipe whole if either end does work. One that feeds a shell
// runs code that the conversation does not show, and is left out.
func (s *splitter) pipeline(cmd *syntax.BinaryCmd, masked bool) {
	text := s.text(cmd)
	if shells.includes(program(cmd.Y)) || program(cmd.Y) == "sudo" {
		return
	}
	for _, end := range []*syntax.Stmt{cmd.X, cmd.Y} {
		if words := strings.Fields(s.text(end)); program(end) != "" && !explores(words) {
			s.add(step{text: text, words: words, key: text, masked: masked})
			return
		}
	}
}

func (s *splitter) call(stmt *syntax.Stmt, call *syntax.CallExpr, masked bool) {
	var words, assigns []string
	for _, assign := range call.Assigns {
		assigns = append(assigns, s.text(assign))
	}
	for _, arg := range call.Args {
		words = append(words, s.text(arg))
	}
	if len(words) == 0 {
		s.exports = append(s.exports, assigns...)
		return
	}
	if strings.HasPrefix(s.source[call.Args[0].Pos().Offset():], "/") && !strings.HasPrefix(words[0], "/") {
		words[0] = "./" + strings.TrimPrefix(words[0], "./")
	}
	words = unwrap(words)
	switch {
	case words[0] == "cd" && len(words) == 2:
		if s.dir = words[1]; strings.Trim(s.dir, `"'./`) == "" {
			s.dir = ""
		}
		return
	case len(words) == 3 && shells.includes(path.Base(words[0])) && cues("-c|-lc").includes(words[1]) && len(words[2]) > 2 && strings.ContainsAny(words[2][:1], `"'`):
		for _, inner := range splitScript(words[2][1:len(words[2])-1], s.project) {
			s.add(inner)
		}
		return
	case explores(words):
		return
	}
	words = generalize(words)
	text := strings.Join(append(assigns, words...), " ")
	for _, r := range stmt.Redirs {
		if r.Hdoc != nil {
			return
		}
		if target := r.Word.Lit(); r.Op != syntax.DplOut && target != "/dev/null" {
			text += " " + s.text(r)
		}
	}
	key := slices.DeleteFunc(slices.Clone(words), cues("-v|--verbose|-q|--quiet").includes)
	s.add(step{text: text, words: words, key: strings.Join(key, " "), masked: masked})
}

// add records a step together with the folder and the variables that it ran with.
func (s *splitter) add(st step) {
	if len(s.exports) > 4 {
		return
	}
	if exports := strings.Join(s.exports, " "); exports != "" {
		if strings.Contains(st.text, "$") {
			exports = "export " + exports + " &&"
		}
		st.text = exports + " " + st.text
	}
	if s.dir != "" {
		st.text, st.key = "cd "+s.dir+" && "+st.text, s.dir+" "+st.key
	}
	if len(st.text) <= stepLimit && !strings.Contains(st.text, "\n") {
		s.steps = append(s.steps, st)
	}
}

func unwrap(words []string) []string {
	for len(words) > 2 && wrappers.includes(words[0]) && words[1][0] != '-' {
		if words[0] == "timeout" {
			words = words[1:]
		}
		words = words[1:]
	}
	if len(words) > 3 && words[0] == "git" && words[1] == "-C" && words[2] == "." {
		return append([]string{"git"}, words[3:]...)
	}
	return words
}

// explores reports whether a command only looks around, or is a throwaway.
func explores(words []string) bool {
	name, args := path.Base(words[0]), words[1:]
	if len(args) > 0 && args[0] == "git" { // behind some wrapper
		return len(args) > 1 && gitReaders.includes(args[1])
	}
	if name == "git" {
		for len(args) > 1 && args[0][0] == '-' {
			if args[0] == "-C" || args[0] == "-c" {
				args = args[1:]
			}
			args = args[1:]
		}
		return len(args) == 0 || gitReaders.includes(args[0]) || slices.Contains(args, "list")
	}
	return explorers.includes(name) || slices.ContainsFunc(args, cues("--help|--version").includes) ||
		interpreters.includes(name) && len(args) > 0 && cues("-c|-e|-p|-").includes(args[0])
}

// generalize puts placeholders where a command holds what will differ next time.
func generalize(words []string) []string {
	if len(words) > 2 && words[0] == "git" && words[1] == "add" && words[2][0] != '-' && words[2] != "." {
		return []string{"git", "add", "<files>"}
	}
	for i := 1; i < len(words); i++ {
		switch w := words[i]; {
		case strings.Contains(w, "\n"), strings.Contains(w, " ") && cues("-m|-am|--message|--title|--body").includes(words[i-1]):
			words[i] = `"<text>"`
			if name, _, ok := strings.Cut(w, "="); ok && !strings.ContainsAny(name, "\"' \n") {
				words[i] = name + "=" + words[i]
			}
		case len(w) >= 7 && strings.Trim(w, "0123456789abcdef") == "" && strings.ContainsAny(w, "0123456789") && strings.ContainsAny(w, "abcdef"):
			words[i] = "<hash>"
		case words[i-1][0] != '-' && !strings.ContainsAny(w, `"'`):
			parts := strings.Split(w, "/")
			for j, part := range parts {
				if len(part) >= 3 && strings.Trim(part, "0123456789") == "" && words[0] != "chmod" {
					parts[j] = "<number>"
				}
			}
			words[i] = strings.Join(parts, "/")
		}
	}
	return words
}
