package address

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/base/lazy"
)

// These match a parameter's name, in lower case with _ between its words.
var (
	secretName = lazy.Regexp(`(?:token|secret|passw(?:or)?d|signature|credentials?|authorization|(?:api|access|auth|private|secret)_?key|` +
		`(?:^|_)(?:sig|auth|jwt|pat|pwd?|pass|sas|hmac|bearer|session(?:_?id)?))$`)
	// A key may be a password, or the name of a file in a bucket.
	keyName = lazy.Regexp(`(?:key|^code)$`)
	// These say which content is meant, and often look random.
	contentName = lazy.Regexp(`(?:^|_)(?:ref|sha\d*|md5|commit|rev|revision|at|tag|branch|v|ver|version|build|hash|checksum|digest|etag|` +
		`id|uuid|guid|name|file|filename|path|job|disposition)$`)
	// What S3, Cloud Storage, CloudFront and Azure sign beside the address.
	signingName = lazy.Regexp(`^(?:x_(?:amz|goog)_.*|expires|policy|key_pair_id|awsaccess_key_id|google_access_id|s[veptrsi]|spr|srt|sip|sk[a-z]+)$`)
)

var (
	issuedToken = lazy.Regexp(`^(?:gh[pousr]_|github_pat_|gl(?:pat|dt|ptt|cbt|oas)-|dckr_pat_|xox[abp]-|ATBB|ATCTT|ATATT|AKCp|eyJ)\S{12,}$`)
	opaqueToken = lazy.Regexp(`[a-zA-Z0-9]{32}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`)
	fileName    = lazy.Regexp(`\.[a-z]{2,5}$`)
	wordBreak   = lazy.Regexp(`([a-z0-9])([A-Z])`)
)

func isSecretParameter(name, value string) bool {
	const shortestKey = 8

	name, value = plainName(name), unescape(value)
	switch {
	case slices.Contains([]string{"", "0", "1", "true", "false", "none"}, value):
		return false
	case secretName().MatchString(name) || isIssued(value):
		return true
	case strings.Contains(value, "://"):
		return HasCredential(value)
	case contentName().MatchString(name) || fileName().MatchString(value):
		return false
	case keyName().MatchString(name) && len(value) >= shortestKey:
		return true
	}

	return isRandom(value)
}

func isSigningTerm(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	return signingName().MatchString(plainName(name))
}

func plainName(name string) string {
	name = wordBreak().ReplaceAllString(unescape(name), "${1}_${2}")
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, "_")
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// No token is shorter than this, and most names are.
const shortestToken = 12

// isIssued knows the tokens of forges and registries by how they start.
func isIssued(s string) bool { return len(s) >= shortestToken && issuedToken().MatchString(s) }

// isRandom tells a generated string from a name. A name changes between digits,
// capitals and small letters a few times; a token does so all along.
func isRandom(s string) bool {
	const fewestChanges, charactersPerChange = 4, 6

	s = unescape(s)
	if len(s) < shortestToken {
		return false
	}

	changes, previous := 0, ' '
	for _, r := range s {
		toDigit := unicode.IsLetter(previous) && unicode.IsDigit(r)
		toLetter := unicode.IsDigit(previous) && unicode.IsLetter(r)
		toCapital := unicode.IsLower(previous) && unicode.IsUpper(r)
		if toDigit || toLetter || toCapital {
			changes++
		}

		previous = r
	}
	return changes >= max(fewestChanges, len(s)/charactersPerChange) || opaqueToken().MatchString(s)
}
