package secret

import (
	"maps"
	"slices"
)

// A password has no shape of its own, so it is found by its place: after a
// name, in a command, in an address or in a sentence.

// A kind says what a place holds. Passwords are chosen by people and may be
// any word; tokens are made by machines.
type kind string

const (
	password kind = "password"
	token    kind = "token"
)

// A place is where one credential is written.
type place struct {
	span
	kind kind
}

// A finder looks at the text around one of its keywords.
type finder struct {
	keywords []string // lower case
	find     func(content string, keyword span) []place
}

func finders() []finder {
	return []finder{
		{nameKeywords, afterName},
		{slices.Sorted(maps.Keys(programs)), inCommand},
		{[]string{" -p"}, besideUser},
		{[]string{"echo", "printf"}, pipedIn},
		{[]string{"private key-----"}, inCutKey},
		{[]string{"@"}, inAddress},
		{[]string{":5432:", ":*:"}, inPgpassLine},
		{[]string{"identified ", "crypt(", "login(", "getconnection(", "auth=(", "auth(", "credential(", "credentials("}, inCall},
		{[]string{"pass", "pw", "pin", "token", "secret", "key", "cred", "log"}, inEnglish},
		{slices.Concat(englishNouns, chineseNouns, chineseAccounts), inChinese},
		{slices.Concat(englishNouns, chineseNouns), nearNoun},
		{append([]string{"password"}, chinesePasswords...), inColumn},
	}
}

var (
	likelyPassword = &rule{ID: string(password), guess: true, structural: true}
	likelyToken    = &rule{ID: string(token), guess: true, structural: true}

	// Sample code spells its passwords with words. Nobody makes up a random one.
	randomPassword = &rule{ID: string(password), structural: true}
)

func (p place) rule(content string) *rule {
	switch {
	case p.kind == token:
		return likelyToken
	case looksRandom(content[p.start:p.end]):
		return randomPassword
	}
	return likelyPassword
}

// lineAfter returns the rest of the line, up to a limit that keeps the search linear.
func lineAfter(content string, at int) string {
	return content[at:lineAround(content, at).end]
}

// lineBefore returns the start of the line, up to the same limit.
func lineBefore(content string, at int) string {
	return content[lineAround(content, at).start:at]
}

// skip returns the first position from at whose byte is not in set.
func skip(content string, at int, set string) int {
	const farthest = 80

	end := at
	for end < len(content) && end-at < farthest && isIn(content[end], set) {
		end++
	}
	return end
}
