package secret

import (
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	englishNouns = []string{"password", "passphrase", "token", "secret", "key"}

	// Those and their short forms, as a sentence spells them.
	englishNoun = newPattern(`^(?i)(password|passwd|passphrase|passcode|pass|pwd?|pin|token|secret|key|credentials|creds|login|log(?:ged)? ?in)` +
		`(?:\*\*|['’]s|[:,?])? +`)

	// The value first, as in "use X as the password".
	englishTail = newPattern(`(?:^|\s)(\S+) (?:as|is|for) (?:the|my|our|your|a) (?:\w+ ){0,2}$`)

	// A user's name before a password, as in admin / X.
	userAndSlash = newPattern("^[`\"']?[\\w.@-]+[`\"']? ?[/:] ?")
)

// inEnglish finds a password that a sentence gives.
func inEnglish(content string, keyword span) []place {
	startsAWord := keyword.start == 0 || (!isWordByte(content[keyword.start-1]) && !isIn(content[keyword.start-1], "-="))
	if !startsAWord {
		return nil
	}

	places := valueBeforeNoun(content, keyword.start)

	const longestNoun = 20

	noun := englishNoun.compiled().FindStringSubmatch(content[keyword.start:min(keyword.start+longestNoun, len(content))])
	if noun == nil {
		return places
	}

	for _, at := range valueStarts(content, keyword.start+len(noun[0])) {
		if found := spokenValue(content, noun[1], content[keyword.start:at], at); found != nil {
			return append(places, found...)
		}
	}
	return places
}

var (
	// A value may follow one of these words.
	linkingWords = strings.Fields("is are was were be to as with it's it’s its now still just always actually currently remains becomes - – — = -> →")

	// These may follow the noun in a sentence that goes on to give its value.
	// Any other makes it part of a longer name, such as "password reset link".
	continuingWords = strings.Fields("for of on in at from i we you they it that which has have will should would must got changed too")
)

// valueStarts returns where the sentence that goes on at a position may give a value.
func valueStarts(content string, at int) []int {
	const mostWords = 12

	starts := []int{at}
	afterComma := strings.HasSuffix(content[:at], ", ")
	for i, word := range strings.SplitN(lineAfter(content, at), " ", mostWords) {
		at += len(word) + 1
		word = strings.ToLower(word)
		links := slices.Contains(linkingWords, word) || strings.HasSuffix(word, ":")
		leavesTheNoun := i == 0 && !links && !afterComma && !slices.Contains(continuingWords, word) && !strings.HasPrefix(word, "(")
		if leavesTheNoun || at >= len(content) || content[at-1] != ' ' || strings.HasSuffix(word, ".") || strings.HasSuffix(word, ";") {
			break
		}
		if links {
			starts = append(starts, at)
		}
	}

	return starts
}

// spokenValue judges the value at a position. The lead is the text from the noun up to it.
func spokenValue(content, noun, lead string, at int) []place {
	switch strings.ToLower(noun) {
	case "password", "passwd", "passphrase", "passcode", "pw", "pwd":
		says := slices.ContainsFunc([]string{" is ", "'s ", "’s "}, func(verb string) bool { return strings.HasSuffix(lead, verb) })
		namesItsSubject := !containsAny(lead, []string{",", " that ", " which ", " and "})
		return spokenPassword(content, at, says && namesItsSubject)
	case "pass":
		if lead != noun+" is " {
			return nil
		}
		return spokenPassword(content, at, false)
	case "pin":
		return spokenPIN(content, at, lead)
	case "token", "secret", "key":
		return spokenToken(content, at)
	}
	return afterUser(content, at)
}

// spokenPassword takes a plain word only where the sentence says that it is
// the password and ends there.
func spokenPassword(content string, at int, says bool) []place {
	v := valueAt(content, at)
	if !isLiteral(v.text) || isTerm(v.text) {
		return nil
	}

	chosen := looksChosen(v.text) && !isCode(v.text) && !strings.Contains(strings.TrimRight(v.text, "="), "=")
	isConstant := isUpper(v.text) && isIdentifier(v.text)
	stated := says && !isConstant && (v.quoted || (isPlainWord(v.text) && endsClause(content, v.end)))
	if !chosen && !stated {
		return nil
	}
	return []place{{v.span, password}}
}

func spokenPIN(content string, at int, lead string) []place {
	v := valueAt(content, at)
	isNumber := strings.Trim(v.text, "0123456789") == ""
	if !isNumber || !looksChosen(v.text) || !containsAny(lead, []string{" is ", ":", "PIN"}) {
		return nil
	}
	return []place{{v.span, password}}
}

func spokenToken(content string, at int) []place {
	v := valueAt(content, at)
	if !isLiteral(v.text) || !looksIssued(v.text) || strings.Contains(v.text, "@") || isCode(v.text) || isTerm(v.text) || namesAResource("key", v.text) {
		return nil
	}

	// Most keys are those of maps and caches.
	const shortestUnnamed = 20

	around := lineAround(content, at)
	named := containsAny(strings.ToLower(content[around.start:around.end]), []string{"api ", "access ", "secret", "token", "license ", "private "})
	if !named && (len(v.text) < shortestUnnamed || strings.ContainsAny(v.text, ":/{")) {
		return nil
	}
	return []place{{v.span, token}}
}

// afterUser reads the second half of "admin / X".
func afterUser(content string, at int) []place {
	user := userAndSlash.compiled().FindString(lineAfter(content, at))
	if user == "" {
		return nil
	}

	if v := valueAt(content, at+len(user)); strings.Contains(v.text, "/") { // a path
		return nil
	}
	return spokenPassword(content, at+len(user), false)
}

func valueBeforeNoun(content string, noun int) []place {
	const longestTail = 160

	name := strings.ToLower(bareWord(content[noun:min(noun+longestTail, len(content))]))
	if !slices.Contains(englishNouns, name) {
		return nil
	}

	before := lineBefore(content, noun)
	before = before[max(len(before)-longestTail, 0):]
	match := englishTail.compiled().FindStringSubmatchIndex(before)
	if match == nil {
		return nil
	}

	at := noun - len(before) + match[2]
	if strings.HasPrefix(name, "pass") {
		return spokenPassword(content, at, false)
	}
	return spokenToken(content, at)
}

func endsClause(content string, at int) bool {
	rest := strings.TrimLeft(lineAfter(content, at), " \r")
	next, _ := utf8.DecodeRuneInString(rest)
	return rest == "" || strings.ContainsRune(".,;)\"。，；、）", next)
}

// isPlainWord reports whether a word with no digit or symbol could be a
// password, rather than the next word of a sentence about one.
func isPlainWord(s string) bool {
	const shortest = 4

	lower := strings.ToLower(strings.TrimRight(s, "!?"))
	describes := slices.ContainsFunc([]string{"ed", "ing", "ly", "ble", "ive", "ful", "less", "tion", "ant", "ent", "ory", "ous"}, func(ending string) bool {
		return strings.HasSuffix(lower, ending)
	})
	return len(lower) >= shortest && isASCII(s) && !describes && !isEverydayWord(lower)
}

// everydayWords are those that follow "password" or a flag in a sentence about it.
var everydayWords = strings.Fields(`a an the and or but if when with without for to from in on at of as by is are was be not
	this that it its here there below above elsewhere instead only also then too again same fine okay good
	flag flags option options argument parameter switch prompt field value will can must may should takes sets
	wrong right correct incorrect valid invalid weak strong long short blank unset unknown known gone lost set reset
	safe unsafe secure insecure private public random unique default plaintext case-sensitive forgotten shown given kept`)

func isEverydayWord(s string) bool { return slices.Contains(everydayWords, s) }

var term = newPattern(`^(?i:(?:argon|bcrypt|scrypt|pbkdf|sha|md|aes|rsa|hs|rs|es|ed|base|oauth|utf|v|top|step|varchar)[-(]?\d[\w.]{0,6}(?:-[a-z]+)*|1password|` +
	`\d+(?:[-–+]\d*|\.\d+[\d.]*)?-?(?:[a-z]|ms|chars?|characters?|digits?|bits?|bytes?|days?|mins?)|\d+[-–+.][\d.-]*)$`)

// isTerm reports a word with digits that is said about passwords, such as
// argon2id, 8-character or a date.
func isTerm(s string) bool { return term.compiled().MatchString(s) }
