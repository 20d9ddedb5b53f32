// Package address tells the credentials in an address from the rest of it.
//
// An address is a URL, or the same without a scheme. A credential is a
// password, a token in place of the user's name, or a token or signature in the
// query or the fragment. [Clean] gives what may be stored or shown, and [Mask]
// takes an address's credentials out of a message.
package address

import (
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/lazy"
)

// Clean returns s without its credentials. All else keeps its spelling.
func Clean(s string) string {
	clean, _ := split(s)
	return clean
}

// HasCredential reports whether s must not be stored or shown as it is.
func HasCredential(s string) bool { return Clean(s) != s }

// Mask replaces the credentials of the addresses wherever message repeats them.
func Mask(message string, addresses ...string) string {
	const distinctive = 8 // anything shorter could be a word of the message

	for _, s := range addresses {
		_, secrets := split(s)
		for _, secret := range secrets {
			message = strings.ReplaceAll(message, secret.before+secret.value+secret.after, secret.before+"***"+secret.after)
			if len(secret.value) >= distinctive {
				message = strings.ReplaceAll(message, secret.value, "***")
			}
		}
	}
	return message
}

// MaskError is [Mask] for an error, which keeps its cause.
func MaskError(err error, addresses ...string) error {
	if err == nil {
		return nil
	}

	message := Mask(err.Error(), addresses...)
	if message == err.Error() {
		return err
	}
	return &maskedError{message, err}
}

type maskedError struct {
	message string
	cause   error
}

func (e *maskedError) Error() string { return e.message }

func (e *maskedError) Unwrap() error { return e.cause }

// A secret is one credential, and what stands on either side of it.
type secret struct{ before, value, after string }

// split goes by spelling, since a mistyped address that no parser takes may hold a credential too.
func split(s string) (clean string, secrets []secret) {
	if !strings.ContainsAny(s, "@?#") {
		return s, nil
	}

	scheme, rest := "", s
	if end := strings.Index(s, "://"); end >= 0 && !strings.ContainsAny(s[:end], "/?#@") {
		scheme, rest = s[:end+3], s[end+3:]
	}

	if at := userEnd(scheme, rest); at >= 0 {
		secrets = userSecrets(scheme, rest[:at])
		if len(secrets) > 0 {
			rest = rest[at+1:]
		}
	}

	rest, fragment, hasFragment := strings.Cut(rest, "#")
	rest, query, hasQuery := strings.Cut(rest, "?")
	clean = scheme + rest

	query, inQuery := splitParameters(query, true)
	if query != "" || (hasQuery && len(inQuery) == 0) {
		clean += "?" + query
	}

	// A bare word there is a git ref, and a commit's id looks like a token.
	fragment, inFragment := splitParameters(fragment, false)
	if fragment != "" || (hasFragment && len(inFragment) == 0) {
		clean += "#" + fragment
	}
	return clean, slices.Concat(secrets, inQuery, inFragment)
}

var (
	// Without a scheme, only a host tells user@host from name@1.2.3.
	hostAndPath     = lazy.Regexp(`^(?:(?:localhost|\[[0-9a-fA-F:]+\]|\d+(?:\.\d+){3}|[\w.-]+\.[a-zA-Z]{2,})(?::\d+)?|[\w-]+:\d+)(?:/|$)`)
	userAndPassword = lazy.Regexp(`^[^:\[]+:\d*\D`)
)

// userEnd finds the @ that ends the user part, or gives -1.
func userEnd(scheme, rest string) int {
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	at := strings.LastIndexByte(authority, '@')

	switch {
	case scheme == "" && at >= 0 && !hostAndPath().MatchString(rest[at+1:]):
		return -1
	case at < 0 && scheme != "" && scheme != "file://" && userAndPassword().MatchString(authority):
		return strings.IndexByte(rest, '@') // the password holds a slash that was not escaped
	}
	return at
}

func userSecrets(scheme, userPart string) []secret {
	var secrets []secret
	user, password, _ := strings.Cut(userPart, ":")
	if password != "" {
		secrets = append(secrets, secret{":", password, "@"})
	}

	// An ssh server never takes the name as proof, however random it looks.
	overSSH := strings.HasSuffix(scheme, "ssh://")
	if isIssued(user) || (!overSSH && isRandom(user)) {
		secrets = append(secrets, secret{value: user})
	}
	return secrets
}

// splitParameters takes the credentials out of name=value&name=value, and with
// a signature the terms that it covers.
func splitParameters(list string, judgeBareWords bool) (kept string, secrets []secret) {
	var others []string
	for pair := range strings.SplitSeq(list, "&") {
		name, value, named := strings.Cut(pair, "=")
		switch {
		case named && isSecretParameter(name, value):
			secrets = append(secrets, secret{before: name + "=", value: value})
		case !named && (isIssued(pair) || (judgeBareWords && isRandom(pair))):
			secrets = append(secrets, secret{value: pair})
		default:
			others = append(others, pair)
		}
	}

	if len(secrets) > 0 {
		others = slices.DeleteFunc(others, isSigningTerm)
	}
	return strings.Join(others, "&"), secrets
}
