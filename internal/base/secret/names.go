package secret

import (
	"slices"
	"strings"
)

// nameKeywords are the parts of every name that nameKind knows.
var nameKeywords = []string{"pass", "pw", "psw", "secret", "token", "key", "auth", "cred", "cookie", "sig", "pin", "pat", "session"}

var (
	passwordEndings = strings.Fields("password passwd passphrase passcode pswd")
	passwordWords   = strings.Fields("pass pwd pw pin psk sshpass pgpass dbpass userpass rootpass adminpass storepass keypass srcstorepass deststorepass requirepass masterauth")
	tokenEndings    = strings.Fields("secret token apikey accesskey secretkey privatekey")
	tokenWords      = strings.Fields("auth authorization credential credentials cookie sig pat sessionid")

	// A key is a credential only after one of these words: most are keys of maps.
	keyPurposes = strings.Fields("api app access account admin auth client consumer deploy encryption license master private secret service session shared signing subscription")

	// After these words a token or a pass is something else.
	otherMeanings = strings.Fields("page next continuation sync cancellation bos eos pad unk first second last render has is no public")

	// These words may follow without changing what a name holds, as in DB_PASSWORD_PROD.
	qualifiers = strings.Fields("prod production staging stage dev test local live new old base value plain raw b64 base64 hex confirm confirmation")
)

// nameKind says what a variable, key, flag or header of this name holds, or "".
func nameKind(name string) kind {
	words := nameWords(name)
	for len(words) > 1 && isQualifier(words[len(words)-1]) {
		words = words[:len(words)-1]
	}

	if len(words) == 0 || name == "PWD" {
		return ""
	}

	last, previous := words[len(words)-1], ""
	if len(words) > 1 {
		previous = words[len(words)-2]
	}

	endsIn := func(ending string) bool { return strings.HasSuffix(last, ending) }

	switch {
	case slices.Contains(otherMeanings, previous), words[0] == "public":
		return ""
	case slices.ContainsFunc(passwordEndings, endsIn), slices.Contains(passwordWords, last):
		return password
	case slices.ContainsFunc(tokenEndings, endsIn), slices.Contains(tokenWords, last):
		return token
	case last == "signature" && name != "signature": // as in a signed URL
		return token
	case last == "key" && slices.Contains(keyPurposes, previous):
		return token
	case last == "key" && previous != "" && isUpper(name): // as in STRIPE_KEY
		return token
	}

	return ""
}

func isQualifier(word string) bool { return slices.Contains(qualifiers, word) }

func isUpper(s string) bool { return s == strings.ToUpper(s) }

// nameWords splits snake_case, kebab-case and camelCase into small words, without numbers.
func nameWords(name string) []string {
	var spaced strings.Builder
	for i := range len(name) {
		class := classOf(name[i])
		startsAWord := class == 'A' && i > 0 && classOf(name[i-1]) != 'A'
		if startsAWord {
			spaced.WriteByte(' ')
		}

		if class == 0 || class == '0' {
			spaced.WriteByte(' ')
		} else {
			spaced.WriteByte(name[i])
		}
	}

	return strings.Fields(strings.ToLower(spaced.String()))
}

// nameAround widens a keyword to the whole name that it is part of.
func nameAround(content string, keyword span) span {
	const longest = 80

	name := keyword
	inName := func(c byte) bool { return isWordByte(c) || c == '-' || c == '.' }
	for name.start > 0 && keyword.start-name.start < longest && inName(content[name.start-1]) {
		name.start--
	}

	for name.end < len(content) && name.end-keyword.end < longest && inName(content[name.end]) {
		name.end++
	}
	return name
}
