package secret

import (
	"slices"
	"strings"
)

// afterName finds the value that is given to a name such as DB_PASSWORD.
func afterName(content string, keyword span) []place {
	name := nameAround(content, keyword)
	text := content[name.start:name.end]
	holds := nameKind(text)
	if holds == "" || strings.HasSuffix(text, ".") {
		return nil
	}

	at, joint := jointAfter(content, name)
	if joint == noJoint {
		return nil
	}

	switch lower := strings.ToLower(text); {
	case strings.HasSuffix(lower, "authorization"):
		at = skipScheme(content, at)
	case strings.HasSuffix(lower, "cookie"):
		return cookies(content, at)
	}

	v := valueAt(content, at)
	if !isCredential(content, text, holds, joint, v) {
		return nil
	}
	return []place{{v.span, holds}}
}

// A joint is what stands between a name and its value.
type joint int

const (
	noJoint joint = iota
	tight         // NAME=value, as in a shell or a query: whatever follows is the value
	spaced        // name: value, or name = value: it may be code or prose too
	flag          // --name value
	loose         // name value, or a table's next cell
	list          // "NAME", "value"
)

var (
	// As in <add key="Password" value="…"> and in a Kubernetes env entry.
	valueField = newPattern(`^["']?,?\s{1,40}["']?(?i:value)["']?\s*[=:] *`)
	// As in password: str = "…".
	typedField = newPattern(`^: *\w+ *= *`)
)

// jointAfter returns where a name's value starts, and what leads to it.
func jointAfter(content string, name span) (int, joint) {
	const longestJoint = 64

	rest := content[name.end:min(name.end+longestJoint, len(content))]
	for _, field := range []pattern{valueField, typedField} {
		if match := field.compiled().FindString(rest); match != "" {
			return name.end + len(match), spaced
		}
	}

	before := content[:name.start]
	if strings.HasPrefix(rest, ">") && strings.HasSuffix(before, "<") {
		return name.end + 1, tight
	}

	closed := skip(content, name.end, "\\\"'`]*)")
	at := skip(content, closed, " \t")
	for _, sign := range []string{"==", "::", "||", "??", ":-", ":=", "=>", "=", ":", "：", ",", "|"} {
		if strings.HasPrefix(content[at:], sign) {
			return signJoint(content, name, span{at, at + len(sign)})
		}
	}

	switch {
	case at == closed || closed != name.end:
		return 0, noJoint
	case content[name.start] == '-':
		return at, flag
	}
	return at, loose
}

func signJoint(content string, name, sign span) (int, joint) {
	end := sign.end
	if strings.HasPrefix(content[end:], "** ") { // **Password:** in Markdown
		end += len("**")
	}

	at := skip(content, end, " \t")

	switch content[sign.start:sign.end] {
	case "==", "::":
		return 0, noJoint
	case "||", "??": // a default, as in env.PASSWORD || "…"
		return at, list
	case ",":
		if !isIn(content[sign.start-1], `"'`) {
			return 0, noJoint
		}
		return at, list
	case "|":
		if at == end { // a choice in a pattern, not a table's cell
			return 0, noJoint
		}
		return at, loose
	case "=", ":-":
		if sign.start == name.end && at == sign.end {
			return at, tight
		}
		if sign.start == name.end && isUpper(content[name.start:name.end]) { // NAME= command
			return 0, noJoint
		}
	}

	return at, spaced
}

func isCredential(content, name string, holds kind, joint joint, v value) bool {
	mayBeCode := !v.quoted || content[v.start-1] == '`'
	if !isLiteral(v.text) || (mayBeCode && isCode(v.text)) {
		return false
	}

	variable := isUpper(name) && len(name) > len("PASS")
	if holds == token {
		anyWord := variable && joint == tight && strings.Contains(name, "SECRET") && !strings.Contains(v.text, " ")
		return anyWord || (looksIssued(v.text) && !namesAResource(name, v.text) && !isTerm(v.text))
	}

	// A bare "pass" or "pin" is also a test's result, and a version's.
	everydayWord := slices.Contains([]string{"pass", "pin"}, strings.ToLower(name))
	if everydayWord && joint == loose {
		return false
	}
	if everydayWord && (joint == spaced || joint == list) {
		return looksChosen(v.text) && !strings.HasPrefix(name, "PASS") && !strings.Contains(v.text, ".")
	}

	switch {
	case strings.HasPrefix(v.text, "-") && !v.quoted:
		return false
	case joint == loose && strings.HasSuffix(lineBefore(content, v.start), "="+name+" "): // the name is itself a value
		return false
	case joint == loose, joint == list:
		isPassedOn := joint == list && !v.quoted
		return looksChosen(v.text) && !isTerm(v.text) && !isPassedOn
	case v.quoted:
		return !isMessage(v.text)
	case looksChosen(v.text):
		return !isTerm(v.text)
	case joint == flag:
		return isPlainWord(v.text)
	case joint == tight:
		isArgument := v.end < len(content) && isIn(content[v.end], ",)")
		return variable || (!isArgument && isPlainWord(v.text))
	}

	return isPlainWord(v.text) && endsLine(content, v.end)
}

// isMessage reports whether a quoted text speaks about a password, as labels
// and errors do. A passphrase of several words does not.
func isMessage(s string) bool {
	lower := strings.ToLower(s)
	aboutOne := containsAny(lower, []string{"password", "passphrase"}) && !looksChosen(s)
	return aboutOne || (!isASCII(s) && !looksChosen(s)) || strings.TrimSpace(s) != s
}

var resourceName = newPattern(`^[a-z]+\d?(?:[-_./][a-z]*\d?)+$|=`)

// namesAResource reports whether a value is the name of a stored secret, as
// in --secret db-creds-v2.
func namesAResource(name, s string) bool {
	return !isUpper(name) && resourceName.compiled().MatchString(strings.TrimRight(s, "="))
}

func endsLine(content string, at int) bool {
	rest := strings.TrimSpace(lineAfter(content, at))
	return rest == "" || strings.HasPrefix(rest, "#")
}

// skipScheme passes over "Bearer" and its like in an Authorization header.
func skipScheme(content string, at int) int {
	start := skip(content, at, "\\\"'`")
	scheme, _, _ := strings.Cut(lineAfter(content, start), " ")
	if slices.Contains([]string{"bearer", "basic", "token", "bot", "apikey", "api-key", "key"}, strings.ToLower(scheme)) {
		return min(start+len(scheme)+1, len(content))
	}
	return at
}

var cookiePair = newPattern(`(?:^["']?|; *)[\w.-]+=([^\s;"'\\]+)`)

func cookies(content string, at int) []place {
	var places []place
	for _, match := range cookiePair.compiled().FindAllStringSubmatchIndex(lineAfter(content, at), -1) {
		found := span{at + match[2], at + match[3]}
		if text := content[found.start:found.end]; isLiteral(text) && looksIssued(text) {
			places = append(places, place{found, token})
		}
	}
	return places
}

var (
	// A password may hold an @, so the host starts after the last.
	urlUser    = newPattern(`://([^\s/:@"'<>]*)(?::([^\s"'<>]+))?@$`)
	plainUser  = newPattern(`(?:^|[\s"'=(])[\w.-]+:([^\s"'/:]+)@$`)
	driverHost = newPattern(`^(?:(?:tcp|unix)\(|[\w.-]+:\d+\b|[\w.-]+/\w)`)
	portOrPath = newPattern(`^\d+[/?#]|/$`)
)

// inAddress finds the user part of an address that ends at an @.
func inAddress(content string, at span) []place {
	const longestUser = 300

	host := bareWord(lineAfter(content, at.end))
	authority, _, _ := strings.Cut(host, "/")
	if host == "" || strings.Contains(authority, "@") {
		return nil
	}

	start := max(at.start-longestUser, 0)
	start += strings.LastIndexAny(content[start:at.start], " \t\n") + 1
	before := content[start:at.end]
	if !strings.Contains(before, ":") {
		return nil
	}

	found := place{kind: password}
	if match := urlUser.compiled().FindStringSubmatchIndex(before); match != nil {
		found.span = span{start + match[4], start + match[5]}
		if match[4] < 0 {
			found = place{span{start + match[2], start + match[3]}, token}
		}
	} else if match := plainUser.compiled().FindStringSubmatchIndex(before); match != nil && driverHost.compiled().MatchString(host) {
		found.span = span{start + match[2], start + match[3]}
	}

	const shortestToken = 16

	text := content[found.start:found.end]
	plainName := found.kind == token && (len(text) < shortestToken || !looksIssued(text))
	if plainName || !isLiteral(text) || portOrPath.compiled().MatchString(text) {
		return nil
	}
	return []place{found}
}

var pgpassLine = newPattern(`(?:^|[\s"'])[\w.*-]+:(?:\d+|\*):[\w*-]+:[\w*-]+:([^\s"']+)`)

// inPgpassLine finds the last field of host:port:database:user:password.
func inPgpassLine(content string, keyword span) []place {
	line := lineAround(content, keyword.start)
	return firstGroup(pgpassLine, content, line)
}

var passwordArgument = newPattern(`^(?i:identified (?:with \w+ )?by +["']|crypt\(["']|\w+=?\((?: *(?:["'][^"']*["']|\w+) *,){1,2} *["'])([^"']+)["']`)

// inCall finds a password that is known by its position, as in
// login("user", "…") and SQL's IDENTIFIED BY.
func inCall(content string, keyword span) []place {
	if strings.HasSuffix(content[:keyword.start], "en") || strings.HasSuffix(content[:keyword.start], "de") { // encrypt, decrypt
		return nil
	}
	return firstGroup(passwordArgument, content, span{keyword.start, lineAround(content, keyword.start).end})
}

var keyLines = newPattern(`^(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+`)

// inCutKey finds the lines of a private key whose end is missing, as in the output of head.
func inCutKey(content string, header span) []place {
	const longestKey = 16 << 10

	lines := keyLines.compiled().FindString(content[header.end:min(header.end+longestKey, len(content))])
	if !keyMaterial(lines) {
		return nil
	}
	return []place{{span{skip(content, header.end, "\r\n "), header.end + len(lines)}, token}}
}

func firstGroup(p pattern, content string, within span) []place {
	match := p.compiled().FindStringSubmatchIndex(content[within.start:within.end])
	if match == nil {
		return nil
	}

	found := span{within.start + match[2], within.start + match[3]}
	if !isLiteral(content[found.start:found.end]) {
		return nil
	}
	return []place{{found, password}}
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > '~' })
}
