package secret

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	ahocorasick "github.com/BobuSumisu/aho-corasick"
	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"

	"github.com/shelf-skills/shelf/internal/base/lazy"
)

// A ruleSet is gitleaks's default configuration. Its detector is not used: that
// compiles every rule at once, and links archive readers and a template engine.
type ruleSet struct {
	Allowlist allowlist
	Rules     []*rule

	keywords *ahocorasick.Trie
	owners   []owners // by a keyword's number
}

// owners are the rules and finders that one keyword wakes.
type owners struct {
	rules   []*rule
	finders []finder
}

type rule struct {
	ID          string
	Regex       pattern
	Path        pattern
	SecretGroup int
	Entropy     float64
	Keywords    []string
	Allowlists  []allowlist

	multiline  bool
	guess      bool // it goes by the words around a value, not by the value's shape
	structural bool // it is a finder's, not gitleaks's
}

type allowlist struct {
	Condition   string
	RegexTarget string
	Regexes     []pattern
	Paths       []pattern
	Stopwords   []string
}

// A pattern is a regular expression that is compiled on first use.
type pattern struct {
	source   string
	compiled func() *regexp.Regexp
}

func newPattern(source string) pattern {
	return pattern{source, lazy.Regexp(source)}
}

func (p *pattern) UnmarshalText(source []byte) error {
	*p = newPattern(string(source))
	return nil
}

func anyMatch(patterns []pattern, s string) bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool { return p.compiled().MatchString(s) })
}

var loadRules = sync.OnceValue(func() *ruleSet {
	set := &ruleSet{}
	if err := toml.Unmarshal([]byte(config.DefaultConfig), set); err != nil {
		panic(err) // the text is part of the build
	}

	// The finders read curl's arguments, and leave the user's name in place.
	set.Rules = slices.DeleteFunc(set.Rules, func(r *rule) bool { return r.ID == "curl-auth-user" })

	var keywords []string
	ownersOf := func(keyword string) *owners {
		number := slices.Index(keywords, keyword)
		if number < 0 {
			number = len(keywords)
			keywords = append(keywords, keyword)
			set.owners = append(set.owners, owners{})
		}
		return &set.owners[number]
	}

	for _, r := range set.Rules {
		r.adapt()
		for _, keyword := range r.Keywords {
			woken := ownersOf(strings.ToLower(keyword))
			woken.rules = append(woken.rules, r)
		}
	}

	for _, f := range finders() {
		for _, keyword := range f.keywords {
			woken := ownersOf(keyword)
			woken.finders = append(woken.finders, f)
		}
	}

	set.keywords = ahocorasick.NewTrieBuilder().AddStrings(keywords).Build()
	return set
})

// adapt fits a rule that was written for code to prose as well.
func (r *rule) adapt() {
	const endInCode = `(?:[\x60'"\s;]|\\[nr]|$)`

	source := r.Regex.source
	r.multiline = r.Path.source != "" || r.ID == privateKeyRule
	r.guess = r.ID == genericRule || strings.HasPrefix(r.ID, "curl-") || strings.HasPrefix(r.ID, "jwt") ||
		r.Path.source != "" || publicID(r.ID)

	// A key with a prefix of its own may also end at a full stop, a bracket or an "&".
	if start, ok := strings.CutSuffix(source, endInCode); ok && strings.HasPrefix(strings.TrimPrefix(source, "(?i)"), `\b(`) {
		r.Regex = newPattern(start + `(?:[^\w-]|$)`)
	}
}

// publicID reports whether a rule finds a value that is meant to be shown.
func publicID(id string) bool {
	return strings.HasSuffix(id, "-id") || strings.Contains(id, "-pub-") || strings.Contains(id, "-public-")
}

// A candidate is a rule's match in its surroundings.
type candidate struct{ path, line, match, secret string }

func (a allowlist) allows(c candidate) bool {
	target := c.secret
	switch a.RegexTarget {
	case "match":
		target = c.match
	case "line":
		target = c.line
	}

	if a.Condition == "AND" {
		return anyMatch(a.Paths, c.path) && anyMatch(a.Regexes, target)
	}
	return containsAny(strings.ToLower(c.secret), a.Stopwords) || anyMatch(a.Regexes, target) || anyMatch(a.Paths, c.path)
}

func containsAny(s string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}

// entropy is Shannon's, in bits a byte.
func entropy(s string) float64 {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}

	bits := 0.0
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(s))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
