package replay

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A shellReplay follows what one command line did to files. It runs nothing.
type shellReplay struct {
	*Replay
	call   *Call
	failed bool
	last   *syntax.Stmt // whose status was the line's
}

// carriageReturn stands for "\r" while parsing, since the parser drops those.
const carriageReturn = "\U0010FFFD"

func (r *Replay) Shell(c *Call, failed bool) {
	mayWrite := strings.Contains(strings.NewReplacer("2>&1", "", ">/dev/null", "").Replace(c.Command), ">") || strings.Contains(c.Command, "<<")
	nothingToLearn := !mayWrite && len(r.files) == 0 && c.Shown == ""
	if nothingToLearn || nestsTooDeep(c.Command) {
		return
	}

	script, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(c.Command, "\r", carriageReturn)), "")
	if err != nil || len(script.Stmts) == 0 { // PowerShell, perhaps
		if mayWrite || strings.Contains(c.Command, "-Content") {
			r.markMentionedUnknown(c.Command)
		}
		return
	}

	s := shellReplay{Replay: r, call: c, failed: failed, last: script.Stmts[len(script.Stmts)-1]}
	for chain, ok := s.last.Cmd.(*syntax.BinaryCmd); ok && chain.Op != syntax.Pipe; chain, ok = s.last.Cmd.(*syntax.BinaryCmd) {
		s.last = chain.Y
	}

	for _, statement := range script.Stmts {
		s.statement(statement, true)
	}

	if c.Shown != "" && !failed && len(script.Stmts) == 1 {
		s.printed(script.Stmts[0])
	}
}

// nestsTooDeep keeps the parser's recursion within bounds.
func nestsTooDeep(command string) bool {
	const maxDepth = 1000

	depth := 0
	for i := 0; i < len(command) && depth <= maxDepth; i++ {
		switch command[i] {
		case '(', '{':
			depth++
		case ')', '}':
			depth = max(0, depth-1)
		}
	}
	return depth > maxDepth
}

// statement replays one statement, which certainly ran or only may have. It
// reports whether the statement can be taken to have succeeded.
func (s *shellReplay) statement(statement *syntax.Stmt, certain bool) bool {
	if s.failed && statement == s.last {
		return false
	}

	switch command := statement.Cmd.(type) {
	case nil, *syntax.CallExpr:
		s.simple(statement, shellText{}, certain)
		words := wordsOf(statement)
		dependable := len(words) > 0 && slices.Contains([]string{"cd", "mkdir", "cat", "tee", "echo", "printf", "chmod"}, words[0].text)
		return certain && (!s.failed || dependable)
	case *syntax.BinaryCmd:
		if command.Op == syntax.Pipe {
			s.statement(command.X, certain)
			s.simple(command.Y, s.output(command.X, shellText{}), certain)
			return certain && !s.failed
		}
		succeeded := s.statement(command.X, certain)
		return s.statement(command.Y, succeeded && command.Op == syntax.AndStmt) || (succeeded && command.Op == syntax.OrStmt)
	case *syntax.Subshell:
		dir := s.dir
		for _, inner := range command.Stmts {
			s.statement(inner, certain)
		}
		s.dir = dir
	default: // a branch or a loop
		syntax.Walk(command, func(node syntax.Node) bool {
			if inner, ok := node.(*syntax.Stmt); ok {
				s.simple(inner, shellText{}, false)
			}
			return true
		})
	}

	s.redirect(statement, shellText{}, certain)
	return certain && !s.failed
}

func (s *shellReplay) simple(statement *syntax.Stmt, piped shellText, certain bool) {
	output := s.output(statement, piped)
	s.redirect(statement, output, certain)

	words := wordsOf(statement)
	if hasWrapper(words) {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}

	program := path.Base(words[0].text)
	flags, operands := splitArguments(words[1:])

	switch {
	case program == "cd" && len(operands) == 1:
		s.dir = s.resolve(operands[0])
	case program == "tee":
		for _, name := range operands {
			s.store(name, output, slices.Contains(flags, "-a") || slices.Contains(flags, "--append"), certain)
		}
	case program == "apply_patch" && certain:
		s.patch(inputOf(statement, piped).text)
	case program == "rm" && certain && !slices.Contains(flags, "--cached"):
		for _, name := range s.named(operands) {
			s.remove(name)
		}
	case (program == "mv" || program == "cp") && certain && len(operands) > 1:
		s.transfer(operands[:len(operands)-1], operands[len(operands)-1], program == "mv")
	case program == "git" && changesWorktree(flags, operands):
		for _, name := range s.named([]string{"."}) {
			if !s.files[name].created { // git leaves new files alone
				s.markUnknown(name)
			}
		}
	case program == "mv", program == "rm" && !certain, rewritesInPlace(program, flags, operands):
		for _, name := range s.named(operands) {
			if strings.HasSuffix(name, formatterExtension(program)) {
				s.markUnknown(name)
			}
		}
	case hasAnyPrefix(program, "python", "node", "ruby", "perl"):
		code := strings.Join(operands, " ") + inputOf(statement, piped).text
		inline := slices.Contains(flags, "-c") || slices.Contains(flags, "-e") || len(operands) == 0
		mayWrite := strings.Contains(code, "write") || strings.Contains(code, "dump(")
		if inline && mayWrite {
			s.markMentionedUnknown(code)
		}
	case program == "patch", program == "git" && slices.Contains(operands, "apply"):
		s.markMentionedUnknown(s.call.Command + s.call.Output)
	}
}

// changesWorktree reports whether a git command may change any tracked file.
// hasWrapper reports whether a command does the same to files without its first word.
func hasWrapper(words []shellText) bool {
	if len(words) < 2 {
		return false
	}

	if words[0].text == "git" {
		return words[1].text == "mv" || words[1].text == "rm"
	}
	return words[0].text == "sudo"
}

func changesWorktree(flags, operands []string) bool {
	if len(operands) == 0 {
		return false
	}

	switch operands[0] {
	case "merge", "rebase", "pull", "cherry-pick", "revert":
		return true
	case "stash":
		return !slices.Contains(operands, "list") && !slices.Contains(operands, "show")
	case "reset":
		return slices.Contains(flags, "--hard")
	case "checkout", "switch":
		newBranchHere := len(operands) == 2 && (slices.Contains(flags, "-b") || slices.Contains(flags, "-c"))
		namesFiles := slices.Contains(flags, "--") || path.Ext(operands[len(operands)-1]) != ""
		return !newBranchHere && !namesFiles
	}

	return false
}

// formatterExtension is that of the only files that a program changes, or "".
func formatterExtension(program string) string {
	switch program {
	case "go", "gofmt", "goimports":
		return ".go"
	case "black", "isort", "ruff":
		return ".py"
	case "cargo", "rustfmt":
		return ".rs"
	}
	return ""
}

func rewritesInPlace(program string, flags, operands []string) bool {
	inPlace := slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(strings.TrimLeft(flag, "-Enpr0"), "i") })
	switch program {
	case "sed", "gsed", "perl", "awk", "yq", "clang-format":
		return inPlace
	case "gofmt", "goimports", "shfmt", "prettier":
		return slices.Contains(flags, "-w") || slices.Contains(flags, "--write")
	case "black", "isort", "rustfmt", "truncate", "dos2unix", "unix2dos", "sponge", "ed":
		return !slices.Contains(flags, "--check")
	case "git", "ruff", "go", "cargo":
		return (len(operands) > 0 && slices.Contains([]string{"checkout", "restore", "format", "fmt"}, operands[0])) || slices.Contains(flags, "--fix")
	}

	return slices.Contains(flags, "--write") || slices.Contains(flags, "--fix") || slices.Contains(flags, "--in-place")
}

func (r *Replay) markMentionedUnknown(code string) {
	if !r.spendWork(len(code) * len(r.files)) {
		return
	}
	for _, name := range r.matching(func(name string) bool { return strings.Contains(code, path.Base(name)) }) {
		r.markUnknown(name)
	}
}

// named lists the known files that operands name, as files, folders or patterns.
func (s *shellReplay) named(operands []string) []string {
	var names []string
	for _, operand := range operands {
		pattern := s.resolve(operand)
		isPattern := strings.ContainsAny(pattern, "*?")
		folder := pattern + "/"
		names = append(names, s.matching(func(name string) bool {
			if isPattern {
				matched, _ := path.Match(pattern, name) // a bad pattern matches nothing
				return matched
			}
			return name == pattern || strings.HasPrefix(name, folder)
		})...)
	}

	return names
}

func (s *shellReplay) transfer(sources []string, destination string, move bool) {
	target := s.resolve(destination)
	holdsFiles := len(s.matching(func(name string) bool { return strings.HasPrefix(name, target+"/") })) > 0
	intoFolder := holdsFiles || len(sources) > 1 || strings.HasSuffix(destination, "/") || strings.HasSuffix(destination, ".")

	for _, operand := range sources {
		source := s.resolve(operand)
		names := s.named([]string{operand})
		if len(names) == 0 {
			names = []string{source}
		}

		for _, name := range names {
			below, inSource := strings.CutPrefix(name, source)
			lostExtension := name == source && path.Ext(source) != "" && path.Ext(target) == "" && s.files[target] == nil
			switch {
			case !inSource: // matched by a pattern
				s.copyFile(name, path.Join(target, path.Base(name)), move)
			case intoFolder || lostExtension:
				s.copyFile(name, path.Join(target, path.Base(source), below), move)
			default:
				s.copyFile(name, target+below, move)
			}
		}
	}
}

func (s *shellReplay) redirect(statement *syntax.Stmt, output shellText, certain bool) {
	for _, redirect := range statement.Redirs {
		appends := redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll
		if !appends && redirect.Op != syntax.RdrOut && redirect.Op != syntax.RdrAll && redirect.Op != syntax.RdrClob {
			continue
		}

		written := output
		if redirect.N != nil && redirect.N.Value != "1" {
			written = shellText{}
		}

		s.store(wordText(redirect.Word).text, written, appends, certain)
	}
}

// store writes a command's output to a file.
func (s *shellReplay) store(operand string, output shellText, appends, certain bool) {
	name := s.resolve(operand)
	if strings.HasPrefix(name, "/dev/") || s.couldNotOpen(operand) {
		return
	}

	switch {
	case !certain || !output.known:
		s.markUnknown(name)
		return
	case appends:
		s.appendTo(name, output.text)
	default:
		s.write(name, output.text)
	}

	if !output.exact {
		s.markUnknown(name)
	}
}

// couldNotOpen finds the shell's complaint, which a later command's status can hide.
func (s *shellReplay) couldNotOpen(operand string) bool {
	output, name := strings.ToLower(s.call.Output), strings.ToLower(operand)
	for line := range strings.Lines(output) {
		fromShell := strings.Contains(line, "sh:") || strings.HasPrefix(line, "tee:") || strings.HasPrefix(line, "(eval)")
		for _, reason := range []string{"no such file or directory", "read-only file system", "permission denied"} {
			complains := strings.Contains(line, " "+name+": "+reason) || strings.HasSuffix(strings.TrimSpace(line), reason+": "+name)
			if fromShell && complains {
				return true
			}
		}
	}
	return false
}

// output is what a simple command prints, where the command line alone tells.
func (s *shellReplay) output(statement *syntax.Stmt, piped shellText) shellText {
	words := wordsOf(statement)
	if len(words) > 1 && words[0].text == "sudo" {
		words = words[1:]
	}
	if len(words) == 0 {
		return shellText{}
	}

	_, operands := splitArguments(words[1:])
	switch program := words[0].text; {
	case program == "tee", program == "cat" && len(operands) == 0:
		return inputOf(statement, piped)
	case program == "echo":
		return echoed(words[1:])
	case program == "printf" && len(words) > 1:
		return formatted(words[1], words[2:])
	}
	return shellText{}
}

// printed takes a file's text from a command that did nothing but print all of it.
func (s *shellReplay) printed(statement *syntax.Stmt) {
	words, shown := wordsOf(statement), s.call.Shown
	cut := strings.Contains(shown, " truncated") || strings.Contains(shown, "Total output lines: ")
	if cut || len(statement.Redirs) > 0 || len(words) < 2 {
		return
	}

	all := len(words) == 2 && words[0].text == "cat"
	if len(words) == 4 && words[0].text == "sed" {
		last, fromTop := strings.CutPrefix(strings.TrimSuffix(words[2].text, "p"), "1,")
		n, err := strconv.Atoi(last)
		all = fromTop && err == nil && strings.Count(shown, "\n") < n
	}

	if all {
		s.setText(s.resolve(words[len(words)-1].text), shown)
	}
}
