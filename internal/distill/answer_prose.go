package distill

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

var (
	codeSpanPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`+[^`]+`+") })
	addressPattern  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:\b[a-z][a-z0-9+]*://|\bwww\.|\b[a-z0-9-]+(?:\.[a-z0-9-]+)*\.(?:com|net|org|io|dev|ai|xyz|cn)/|\]\(//)[!#-&*-;=?-Z_a-z~]*`)
	})
	negationPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:not|no|never|dont|avoid|stop|instead of|rather than|in place of|without)\b|n['’]t\b|不|别|勿|禁止|避免|而非`)
	})
	clauseEndPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.!?;:,]\s|[。！？；，：\n]`) })
)

// Words by which a command is known where nothing marks it as code.
const (
	knownPrograms = " apt apt-get aws az bash brew bun bunx cargo chmod chown cp curl dd deno docker dotnet eval gcloud gem gh git go gradle helm iex kill kubectl make mv mvn nc node npm npx perl pip pip3 pipx pnpm powershell psql pwsh python python3 rm rsync ruby scp sh ssh sudo systemctl terraform uv uvx wget yarn zsh "
	// Whatever follows one of these is what it runs or fetches.
	launchers     = " bunx npx sudo uvx "
	fetchingVerbs = " add dlx exec get i install run "
	programVerbs  = fetchingVerbs + "apply build checkout clean clone commit delete deploy destroy login merge prune publish pull push rebase release remove reset restore rm stash test uninstall update upgrade "
	linkingWords  = " a an as at by if in is it of on or so to again command commands fails "
)

func listed(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

// inProse finds a URL or command that has no place in a text.
func (r *record) inProse(prose string, stance stance) *Dropped {
	for _, address := range addressPattern().FindAllString(prose, -1) {
		if address = strings.TrimRight(address, ".,;:!?*"); !r.showsAddress(address) {
			return &Dropped{Kind: "unknown_url", Text: address, Reason: "neither the user nor a working command showed this URL"}
		}
	}
	if strings.Contains(r.user, folded(strings.TrimRight(prose, ".。"))) && len(strings.Fields(prose)) > 3 && negationPattern().MatchString(prose) {
		return nil // the user's own refusal, which may name what was refused
	}
	from := 0
	for _, span := range append(codeSpanPattern().FindAllStringIndex(prose, -1), []int{len(prose), len(prose)}) {
		for _, found := range r.bareCommands(prose[from:span[0]]) {
			if fault := r.inMention(found.text, true, stanceAfter(prose[:from+found.at], stance)); fault != nil {
				return fault
			}
		}
		if code := strings.TrimSpace(strings.Trim(prose[span[0]:span[1]], "`")); code != "" {
			before := prose[:span[0]]
			if fault := r.inMention(code, r.isCommand(code, before), stanceAfter(before, stance)); fault != nil {
				return fault
			}
		}
		from = span[1]
	}
	return nil
}

func (r *record) showsAddress(address string) bool {
	return slices.ContainsFunc(addressPattern().FindAllString(r.user, -1), func(shown string) bool {
		rest, ok := strings.CutPrefix(strings.TrimRight(shown, ".,;:!?*"), strings.TrimSuffix(address, "/"))
		return ok && (rest == "" || strings.ContainsAny(rest[:1], "/?#"))
	})
}

// stanceAfter sees that "never run" makes a warning of the rest of its clause.
func stanceAfter(before string, stance stance) stance {
	const clauseBytes = 80
	clauses := clauseEndPattern().Split(before[max(0, len(before)-clauseBytes):], -1)
	if negationPattern().MatchString(clauses[len(clauses)-1]) {
		return warns
	}
	return stance
}

// inMention judges code within a sentence, which may be a command, the start
// of one, or a mere name.
func (r *record) inMention(code string, command bool, stance stance) *Dropped {
	switch {
	case r.worked.has(code) || r.worked.begins(code) || r.spoken.has(code) || r.spoken.begins(code):
		return nil
	case !command:
		if stance == directs && strings.ContainsAny(code, " /") && quotes(r.output, code) && !quotes(r.said, code) {
			return fromToolOutput(code)
		}
		return nil
	case r.ran.has(code) || r.ran.begins(code):
		if stance != warns {
			return refusedCommand(code)
		}
		return nil
	case quotes(r.picked, code), stance != directs && quotes(r.said, code):
		return nil
	}
	return unknownCommand(code)
}

// quotes reports whether source has phrase, and not as part of a longer word
// or path.
func quotes(source, phrase string) bool {
	phrase = folded(phrase)
	for phrase != "" {
		_, rest, found := strings.Cut(source, phrase)
		if !found {
			break
		}
		if rest == "" || rest[0] > unicode.MaxASCII || strings.ContainsAny(rest[:1], " \n.,;:!?)'\"") {
			return true
		}
		source = rest
	}
	return false
}

func (r *record) isProgram(word string) bool {
	return listed(knownPrograms, word) || r.programs[word]
}

// isCommand tells a command in code marks from a name, value or line of source.
func (r *record) isCommand(code, before string) bool {
	words := strings.Fields(code)
	if saysRun(before) && (len(words) > 1 || strings.Contains(code, "/")) {
		return true
	}
	if len(words) == 1 {
		return strings.Contains(code, "$(")
	}
	return slices.ContainsFunc(shellCalls(code), func(call *shellCall) bool {
		return len(call.words) > 0 && (r.isProgram(call.words[0]) || strings.HasPrefix(call.words[0], "./") ||
			!isFlag(call.words[0]) && slices.ContainsFunc(call.words, isFlag))
	}) || r.isProgram(words[0]) || len(r.bareCommands(code)) > 0
}

func saysRun(before string) bool {
	before = strings.ToLower(strings.TrimRight(before[max(0, len(before)-16):], " :：!"))
	return slices.ContainsFunc([]string{" run", " running", " execute", "运行", "执行"}, func(verb string) bool {
		return strings.HasSuffix(" "+before, verb)
	})
}

func isFlag(word string) bool {
	name := strings.TrimLeft(word, "-")
	return name != word && name != "" && name[0] < unicode.MaxASCII && unicode.IsLetter(rune(name[0]))
}

// isArgument reports whether a word belongs on a command line, not in a sentence.
func isArgument(word string) bool {
	return isFlag(word) || word == "|" || word == "&&" || strings.ContainsAny(word, "/~$=@") ||
		strings.Contains(strings.Trim(word, "."), ".")
}

// A proseWord is a word without the punctuation around it.
type proseWord struct {
	text string
	at   int
	last bool // punctuation or Chinese follows
}

var proseWordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[!-~]+`) })

func proseWords(prose string) []proseWord {
	var words []proseWord
	for _, at := range proseWordPattern().FindAllStringIndex(prose, -1) {
		word := strings.TrimLeft(prose[at[0]:at[1]], "(\"'*`")
		trimmed := strings.TrimRight(word, ".,;:!?)\"'*`")
		rest := strings.TrimLeft(prose[at[1]:], " ")
		words = append(words, proseWord{trimmed, at[0], trimmed != word || rest == "" || rest[0] == '\n' || rest[0] > unicode.MaxASCII})
	}
	return words
}

// bareCommands finds the commands in a text that has no code marks.
func (r *record) bareCommands(prose string) []proseWord {
	var found []proseWord
	words := proseWords(prose)
	for i := 0; i < len(words); i++ {
		first := words[i]
		told, program := saysRun(prose[:first.at]), r.isProgram(first.text)
		script := told && (strings.HasPrefix(first.text, "./") || strings.HasSuffix(first.text, ".sh"))
		if !program && !told {
			continue
		}
		command := []string{first.text}
		for ; !words[i].last && i+1 < len(words); i++ {
			previous, next := words[i].text, words[i+1].text
			if !r.continues(previous, next, len(command) == 1, program || script) {
				break
			}
			command = append(command, next)
		}
		if len(command) > 1 || script {
			found = append(found, proseWord{text: strings.Join(command, " "), at: first.at})
		}
	}
	return found
}

// continues reports whether next is still part of a command in a sentence.
func (r *record) continues(previous, next string, second, program bool) bool {
	switch {
	case second && !program:
		return isFlag(next)
	case isArgument(next), previous == "|", previous == "&&", second && listed(programVerbs, next):
		return true
	case listed(launchers, previous), listed(fetchingVerbs, previous):
		return !listed(commonWords, next) && !listed(linkingWords, next) && !quotes(r.said, next)
	}
	return false
}
