package secret

import (
	"slices"
	"strings"
)

const (
	genericRule    = "generic-api-key"
	privateKeyRule = "private-key"

	reach       = 256  // how far from its keyword a secret may start
	longestLine = 1024 // on either side of a secret, so minified files take linear time
)

type span struct{ start, end int }

type hit struct {
	span
	rule *rule
}

// search runs each rule and finder on the text around its keywords.
func search(path, content string, guesses bool) []hit {
	set := loadRules()

	var hits []hit
	windows := map[*rule][]span{}
	set.keywords.Walk(lowerASCII(content), func(last, length, number int64) bool {
		keyword := span{int(last + 1 - length), int(last + 1)}
		for _, r := range set.owners[number].rules {
			if guesses || !r.guess {
				windows[r] = r.widen(windows[r], content, int(last))
			}
		}

		for _, f := range set.owners[number].finders {
			for _, found := range f.find(content, keyword) {
				r := found.rule(content)
				if guesses || !r.guess {
					hits = append(hits, hit{found.span, r})
				}
			}
		}
		return true
	})

	for r, spans := range windows {
		if r.Path.source != "" && !r.Path.compiled().MatchString(path) {
			continue
		}
		for _, window := range spans {
			hits = append(hits, set.match(r, path, content, window)...)
		}
	}
	return merge(hits)
}

func lowerASCII(s string) []byte {
	lower := []byte(s)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return lower
}

// widen makes windows cover what the rule could match around a keyword.
func (r *rule) widen(windows []span, content string, at int) []span {
	last := len(windows) - 1
	if last >= 0 && windows[last].end >= min(at+reach, len(content)) {
		return windows
	}
	if r.multiline {
		return []span{{0, len(content)}}
	}

	window := span{max(at-reach, 0), min(at+reach, len(content))}
	window.start += strings.LastIndexByte(content[window.start:at], '\n') + 1
	if end := statementEnd(content[at:window.end]); end >= 0 {
		window.end = at + end
	}

	for window.end < len(content) && content[window.end] > ' ' && content[window.end] < 0x7F { // never cut a token
		window.end++
	}

	window.end = min(window.end+1, len(content))
	if last >= 0 && window.start <= windows[last].end {
		windows[last].end = max(windows[last].end, window.end)
		return windows
	}
	return append(windows, window)
}

// statementEnd finds the first line break that no value runs on after, or -1.
func statementEnd(s string) int {
	end := 0
	for line := range strings.Lines(s) {
		end += len(line)
		trimmed := strings.TrimSpace(line)
		if strings.HasSuffix(line, "\n") && strings.TrimRight(trimmed, `\=:`) == trimmed {
			return end - 1
		}
	}
	return -1
}

func (set *ruleSet) match(r *rule, path, content string, window span) []hit {
	var hits []hit
	for _, groups := range r.Regex.compiled().FindAllStringSubmatchIndex(content[window.start:window.end], -1) {
		for i := range groups {
			groups[i] += window.start
		}

		secret := r.secretIn(groups)
		line := lineAround(content, secret.start)
		c := candidate{path, content[line.start:line.end], content[groups[0]:groups[1]], content[secret.start:secret.end]}
		if !set.dismisses(r, c) {
			hits = append(hits, hit{secret, r})
		}
	}

	return hits
}

// secretIn picks the group that the rule names, else the first that could hold
// a secret, else the whole match.
func (r *rule) secretIn(groups []int) span {
	const shortest = 6

	for i := max(r.SecretGroup, 1); 2*i < len(groups) && r.ID != "jwt-base64"; i++ {
		if groups[2*i+1]-groups[2*i] >= shortest {
			return span{groups[2*i], groups[2*i+1]}
		}
	}
	return span{groups[0], groups[1]}
}

func (set *ruleSet) dismisses(r *rule, c candidate) bool {
	if r.ID == privateKeyRule {
		return !keyMaterial(c.secret)
	}

	global := set.Allowlist
	if !r.guess { // a real key is one in an image or a lock file too
		global.Paths, global.Regexes = nil, nil
	}

	return entropy(c.secret) <= r.Entropy || placeholder(c.secret) ||
		(r.ID == genericRule && !strings.ContainsAny(c.secret, "0123456789")) ||
		global.allows(c) || slices.ContainsFunc(r.Allowlists, func(a allowlist) bool { return a.allows(c) })
}

// keyMaterial reports whether a line of base64 soon follows a PEM header.
func keyMaterial(block string) bool {
	const headers, shortestLine = 400, 48

	notBase64 := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '+' && r != '/'
	}
	return slices.ContainsFunc(strings.FieldsFunc(block[:min(len(block), headers)], notBase64), func(run string) bool {
		return len(run) >= shortestLine && !placeholder(run)
	})
}

func lineAround(content string, at int) span {
	line := span{max(at-longestLine, 0), min(at+longestLine, len(content))}
	line.start += strings.LastIndexByte(content[line.start:at], '\n') + 1
	if end := strings.IndexByte(content[at:line.end], '\n'); end >= 0 {
		line.end = at + end
	}
	return line
}
