package scan

import (
	"path"
	"strings"
)

const (
	downloaders = " curl wget iwr irm invoke-webrequest invoke-restmethod "
	// These take a host without a scheme.
	remoteShells = " ssh scp sftp rsync nc ncat netcat telnet ping "
	// These contact an address among their arguments.
	urlClients = " git pip pip3 pipx uv uvx npm npx pnpm yarn bun deno cargo brew helm kubectl docker http https xh aria2c yt-dlp" +
		" websocat wscat open xdg-open get post put patch delete "
	shells       = " sh bash zsh dash ksh fish eval source iex invoke-expression pwsh powershell "
	interpreters = " python python3 node ruby perl php "
	printers     = " echo printf print println console log logger logging warn warning info err error die fail raise throw write "

	// The word after one of these is something sent or saved, not where it goes.
	valueFlags = " -d -H -e -A -F -o -O -u -b -c -T -i -m -w -X --data --data-raw --data-binary --data-urlencode --json --header" +
		" --referer --form --output --user --cookie --cookie-jar --upload-file --cacert --cert --key --config -OutFile -Body "
)

// Quoted commands are followed this deep, as in ssh host "sh -c 'curl …'".
const maxQuoteDepth = 3

// isPrinter also knows a script's own helpers, such as log_error.
func isPrinter(name string) bool {
	verb, level, isHelper := strings.Cut(strings.ToLower(name), "_")
	return listed(printers, verb) && (!isHelper || listed(" info warn warning error success step ", level))
}

// prints reports whether the command only shows its arguments.
func (c command) prints() bool {
	for _, w := range c.words {
		if !listed(" { then else do ", w.text) {
			return isPrinter(w.text)
		}
	}
	return false
}

type word struct {
	text string // without its quotes
	at   int
}

type command struct {
	words     []word
	separator byte // what comes before it: one of |;( or 0
}

// program is the lower-case name of the program that the word would run.
func (w word) program() string {
	if strings.Contains(w.text, "://") {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(path.Base(w.text)), ".exe")
}

// splitCommands splits shell text, which is at an offset in the statement, into its simple commands.
func splitCommands(code string, offset int) []command {
	commands := []command{{}}
	var current []byte
	var start int
	var quote byte
	endWord := func(next int) {
		if len(current) > 0 {
			last := &commands[len(commands)-1]
			last.words = append(last.words, word{string(current), offset + start})
		}
		current, start = current[:0], next
	}

	for i := 0; i < len(code); i++ {
		c := code[i]
		switch {
		case c == '\\' && i+1 < len(code) && code[i+1] == '"':
			current = append(current, '"')
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			current = append(current, c)
		case c == '"' || c == '\'':
			quote = c
		case c == ' ' || c == '\t' || c == ',':
			endWord(i + 1)
		case strings.IndexByte("|;&()`", c) >= 0:
			endWord(i + 1)
			isRedirection := c == '&' && i > 0 && code[i-1] == '>'
			if !isRedirection {
				commands = append(commands, command{separator: c})
			}
		default:
			current = append(current, c)
		}
	}

	endWord(len(code))
	return commands
}

var commandSigns = []string{"://", "curl", "wget", "@", "ssh ", "nc ", "ncat ", "telnet ", "ping "}

// findCommands reports the hosts and piped downloads of the statement's shell commands.
func (s *scanner) findCommands(statement string) {
	// Most statements have nothing like an address, and need not be split.
	if !containsAny(statement, commandSigns...) {
		return
	}

	// A program runs a command only by handing it to something.
	runsCommands := containsAny(statement, "system", "exec", "spawn", "subprocess", "open(", "run(", "cmd", "command", "Command", "$`")
	if !s.language.isProgram() || runsCommands {
		s.readCommands(statement, 0, "", 0)
	}
}

// readCommands reads shell text. runner names the shell that runs its output, if any.
func (s *scanner) readCommands(code string, offset int, runner string, depth int) {
	var download word // whose output is in the pipeline
	for _, command := range splitCommands(code, offset) {
		if command.separator != '|' || len(command.words) == 0 {
			download = word{}
		}
		if len(command.words) == 0 {
			continue
		}

		name := command.runner()
		if download.text != "" && name != "" {
			s.reportDownload(download, name)
		}

		if target := s.readArguments(command); target.text != "" {
			download = target
			if runner != "" && (command.separator == '(' || command.separator == '`') {
				s.reportDownload(target, runner)
			}
		}

		if command.words[0].text != "$" {
			runner = command.substitutionRunner()
		}
		if depth < maxQuoteDepth {
			s.readQuoted(command, runner, depth+1)
		}
	}
}

// readQuoted reads the commands inside a command's quoted words.
func (s *scanner) readQuoted(command command, runner string, depth int) {
	prints := command.prints()
	for i, w := range command.words {
		if !strings.Contains(w.text, " ") {
			continue
		}

		isScript := i > 0 && command.words[i-1].text == "-c"
		isText := prints || i > 0 && !isScript && listed(valueFlags, command.words[i-1].text)
		substitution := strings.Index(w.text, "$(")
		switch {
		case !isText:
			s.readCommands(w.text, w.at, runner, depth)
		case substitution >= 0:
			s.readCommands(w.text[substitution:], w.at+substitution, "", depth)
		}
	}
}

// readArguments reports the hosts that a command contacts, and returns what it downloads.
func (s *scanner) readArguments(command command) (download word) {
	if command.prints() {
		return word{}
	}

	var program, previous string
	for _, w := range command.words {
		flag := previous
		previous = w.text
		if program == "" {
			if name := w.program(); listed(downloaders, name) || listed(remoteShells, name) || listed(urlClients, name) {
				program = name
			}
			continue
		}

		host := argumentHost(program, flag, w.text)
		s.report(Host, host, w.at)
		isTarget := host != "" || !listed(valueFlags, flag) && (strings.HasPrefix(w.text, "$") && len(w.text) > 1 || strings.HasPrefix(w.text, "http"))
		if isTarget && download.text == "" && listed(downloaders, program) {
			download = w
		}
	}
	return download
}

// argumentHost returns the host that one argument of a program names, or "".
func argumentHost(program, flag, argument string) string {
	if strings.HasPrefix(argument, "--") {
		flag, argument, _ = strings.Cut(argument, "=")
	}

	// Some letters take a file with one program and nothing with another, as in curl -O URL.
	isValue := listed(valueFlags, flag)
	isSent := isValue && listed(downloaders, program) && !listed(" -O -i -c -b ", flag)
	switch {
	case strings.Contains(argument, "://") && !isSent:
		return hostOfURL(argument)
	case isValue || argument == "" || strings.ContainsAny(argument[:1], "-@./~$<>") || strings.ContainsAny(argument, " ="):
		return ""
	case program == "git" || program == "scp" || program == "rsync":
		if !strings.Contains(argument, ":") {
			return ""
		}
	case !listed(downloaders, program) && !listed(remoteShells, program):
		return ""
	}

	host := hostOf(argument)
	isFile := listed(" json txt md html xml csv log pdf png jpg mp3 mp4 wav zip gz tgz tar sh py js yml yaml pem ", strings.TrimPrefix(path.Ext(host), "."))
	if isFile && !strings.Contains(argument, "/") {
		return ""
	}
	return host
}

// unwrapped returns the command's words without sudo, env and their options.
func (c command) unwrapped() []word {
	for i, w := range c.words {
		isWrapper := listed(" sudo doas env exec run $ then do ", w.program())
		if !isWrapper && !strings.HasPrefix(w.text, "-") && !strings.Contains(w.text, "=") {
			return c.words[i:]
		}
	}
	return nil
}

// runner returns the command's program if it runs its input as code, or else "".
func (c command) runner() string {
	words := c.unwrapped()
	if len(words) == 0 {
		return ""
	}

	name := words[0].program()
	readsInput := len(words) == 1 || words[1].text == "-"
	if listed(shells, name) || listed(interpreters, name) && readsInput {
		return name
	}
	return ""
}

// substitutionRunner returns the command's program if it runs what is substituted
// into it, as in sh -c "$(…)" or bash <(…), or else "".
func (c command) substitutionRunner() string {
	words := c.unwrapped()
	if len(words) == 0 {
		return ""
	}

	name := words[0].program()
	hasScript := len(words) > 1 && strings.IndexByte("-$<", words[1].text[0]) < 0
	if !hasScript && (listed(shells, name) || name == ".") {
		return name
	}
	return ""
}

func (s *scanner) reportDownload(target word, runner string) {
	s.report(PipedDownload, target.text+" | "+runner, target.at)
}
