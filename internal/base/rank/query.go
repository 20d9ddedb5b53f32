package rank

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	fileTypeWeight   = 2   // a task names its file once, however much turns on it
	completionWeight = 0.3 // a guess at a word, against the word itself
	maxKeywords      = 4   // a longer query is prose, whose words are whole
	minPrefix        = 3   // bytes
	maxExtension     = 8   // bytes
)

// An ask is one thing that a query looks for.
type ask struct {
	term   string
	weight float64
	match  matching
}

// matching says which of an index's terms answer an ask.
type matching int

const (
	whole     matching = iota // the term itself
	prefix                    // longer terms that start with it
	character                 // terms that hold this character of an unspaced script
)

// parseQuery returns what a query asks for, in a fixed order.
func parseQuery(query string) []ask {
	words, times := stems{}, map[string]float64{}
	words.split(query, func(term string) { times[term]++ })
	isKeywords := len(times) <= maxKeywords

	fileTypes := map[string]bool{}
	for _, extension := range extensions(query) {
		fileTypes[stems{}.of(extension)] = true
	}

	// People call these files by their program, and skills by their extension.
	for program, extension := range map[string]string{"excel": "xlsx", "powerpoint": "pptx"} {
		if namesProgram(words, program) {
			times[extension] += times[program]
			fileTypes[extension] = true
		}
	}

	var asks []ask
	for _, term := range slices.Sorted(maps.Keys(times)) {
		a := ask{term: term, weight: math.Sqrt(times[term])}
		if fileTypes[term] {
			a.weight *= fileTypeWeight
		}
		if r, size := utf8.DecodeRuneInString(term); size == len(term) && unicode.Is(unicode.Han, r) {
			a.match = character
		}
		asks = append(asks, a)
	}

	if isKeywords {
		asks = append(asks, prefixes(words)...)
	}
	return asks
}

// namesProgram looks at the words as typed, since "excellent" has the stem of "Excel".
func namesProgram(words stems, program string) bool {
	for word := range words {
		if strings.EqualFold(word, program) {
			return true
		}
	}
	return false
}

// prefixes asks for each word as the start of a longer one. It takes the word
// as typed, because half a word has no stem.
func prefixes(words stems) []ask {
	typed := map[string]bool{}
	for word, term := range words {
		if term != "" && len(word) >= minPrefix {
			typed[strings.ToLower(word)] = true
		}
	}

	var asks []ask
	for _, word := range slices.Sorted(maps.Keys(typed)) {
		asks = append(asks, ask{term: word, weight: completionWeight, match: prefix})
	}
	return asks
}

// extensions returns the types of the files that text names, such as "pdf" for
// "out/report.pdf". It skips a call such as "json.load(" and a host before a path.
func extensions(text string) []string {
	inName := func(r rune) bool { return isWordRune(r) || strings.ContainsRune("._-/(", r) }

	var found []string
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inName(r) }) {
		name = strings.TrimRight(name, ".")
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 {
			continue
		}

		extension := name[dot+1:]
		isWord := !strings.ContainsFunc(extension, func(r rune) bool { return !isWordRune(r) })
		if isWord && len(extension) <= maxExtension && strings.ContainsFunc(extension, unicode.IsLetter) {
			found = append(found, extension)
		}
	}
	return found
}
