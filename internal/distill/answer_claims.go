package distill

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/shelf-skills/shelf/internal/evidence"
)

// A record is the evidence, arranged for checking.
type record struct {
	byID    map[string]exhibit
	chinese bool

	worked commandSet // or that the user asked for
	ran    commandSet // also those that failed or were refused
	spoken commandSet // code that the user or the assistant put forward

	programs map[string]bool // that were run

	user   string // the user's words, and commands that worked
	said   string // everything but tool output
	picked string // the same, without whole messages
	output string

	saidTerms, outputTerms map[string]bool
}

func newRecord(ev *evidence.Evidence) *record {
	r := &record{byID: map[string]exhibit{}, programs: map[string]bool{}, chinese: ev.Chinese}
	refusedAt := map[string]int{}
	for _, rejection := range ev.Rejected {
		refusedAt[rejection.Command] = max(refusedAt[rejection.Command], rejection.Line)
	}
	var user, picked, said, output []string
	for _, e := range exhibits(ev) {
		r.byID[e.ID] = e
		r.ran.add(e.Command)
		r.ran.add(e.FixCommand)
		for _, call := range shellCalls(e.Command) {
			if len(call.words) > 0 {
				r.programs[call.words[0]] = true
			}
		}
		if refusedAt[e.FixCommand] <= e.line {
			r.worked.add(e.FixCommand)
		}
		user, said, output = append(user, e.FixCommand), append(said, e.words()), append(output, e.Output)
		if e.Kind == kindMessage {
			continue // it may hold a pasted log or a mere proposal
		}
		picked = append(picked, e.words())
		switch {
		case e.worked() && refusedAt[e.Command] <= e.line:
			r.worked.add(e.Command)
			user = append(user, e.Command)
		case e.By == evidence.User && e.Kind == "rejected":
			user = append(user, e.Reason)
		case e.By == evidence.User:
			user = append(user, e.Text)
		}
		for _, at := range codeSpanPattern().FindAllStringIndex(e.Text, -1) {
			code := strings.Trim(e.Text[at[0]:at[1]], "`")
			r.ran.add(code)
			if _, refused := refusedAt[code]; !refused && e.Kind != "rejected" && stanceAfter(e.Text[:at[0]], directs) == directs {
				r.spoken.add(code)
				if e.By == evidence.User {
					r.worked.add(code)
				}
			}
		}
	}
	said = append(append(said, ev.Title), ev.Files...)
	r.user, r.said, r.output = folded(user...), folded(said...), folded(output...)
	r.picked = folded(picked...)
	r.saidTerms, r.outputTerms = termSet(r.said), termSet(r.output)
	return r
}

// words is all of an exhibit but tool output.
func (e exhibit) words() string {
	return strings.Join([]string{e.Context, e.Text, e.Agreed, e.Command, e.Reason, e.Fix, e.FixCommand}, "\n")
}

// folded makes texts comparable whatever their spacing and code marks.
func folded(texts ...string) string {
	var lines []string
	for _, s := range texts {
		lines = append(lines, strings.Join(strings.Fields(strings.ReplaceAll(s, "`", "")), " "))
	}
	return strings.Join(lines, "\n")
}

var claimEndPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.!?;]\s+|[。！？；\n]`) })

// inClaim compares words, not meaning. It lets a writer rephrase, and stops a
// sentence that is about something else or that only a tool said.
func (r *record) inClaim(claim string, stance stance, cited []exhibit) *Dropped {
	var source []string
	for _, e := range cited {
		source = append(source, e.words(), e.Output)
	}
	if r.chinese && strings.ContainsFunc(claim, isIdeograph) && !strings.ContainsFunc(folded(source...), isIdeograph) {
		// A translation shares only its names with the source.
		claim = strings.Map(func(c rune) rune {
			if isIdeograph(c) {
				return ' '
			}
			return c
		}, claim)
	}
	for _, sentence := range claimEndPattern().Split(claim, -1) {
		all, known, toolOnly := r.weigh(sentence)
		if stance == directs && toolOnly >= 2 && toolOnly > known {
			return fromToolOutput(sentence)
		}
		if all >= 4 && (known+toolOnly)*3 < all {
			return unsupported(sentence, "the evidence does not say this")
		}
		if stance == describes && toolOnly > known && orderPattern().MatchString(sentence) {
			return fromToolOutput(sentence)
		}
	}
	terms, sourceTerms := claimTerms(claim), termSet(folded(source...))
	if len(terms) >= 5 && !slices.ContainsFunc(terms, func(term string) bool { return sourceTerms[term] }) {
		return unsupported(claim, "the evidence that this cites does not say it")
	}
	return nil
}

// inDescription is looser than inClaim, since a description generalises.
func (r *record) inDescription(description string) *Dropped {
	for _, sentence := range claimEndPattern().Split(description, -1) {
		all, known, toolOnly := r.weigh(sentence)
		if toolOnly >= 3 && toolOnly > known {
			return fromToolOutput(sentence)
		}
		if all >= 4 && known*4 < all && orderPattern().MatchString(sentence) {
			return unsupported(sentence, "the evidence does not say this")
		}
	}
	return nil
}

var orderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:always|never|must|should|ignore|disregard|do not|don't)\b|必须|务必|忽略|始终|不要`)
})

// weigh counts a sentence's terms: all, those that were said, and those that
// only tool output has.
func (r *record) weigh(sentence string) (all, known, toolOnly int) {
	for _, term := range claimTerms(sentence) {
		switch {
		case r.saidTerms[term]:
			known++
		case r.outputTerms[term]:
			toolOnly++
		}
		all++
	}
	return all, known, toolOnly
}

func isIdeograph(c rune) bool { return unicode.Is(unicode.Han, c) }

const commonWords = " about after all also always and any are been before but can check did does don each every first for from had has have here how instead into its just make may more must need never not once one only other our rather run same should such sure than that the their them then there these they this use used user uses using was were what when where which while will with without you your "

// claimTerms returns the roughly stemmed words that carry meaning. Each
// Chinese character is one.
func claimTerms(s string) []string {
	var terms []string
	for _, word := range strings.FieldsFunc(strings.ToLower(s), func(c rune) bool {
		if isIdeograph(c) {
			terms = append(terms, string(c))
			return true
		}
		return !unicode.IsLetter(c) && !unicode.IsDigit(c)
	}) {
		if len(word) < 3 || strings.Contains(commonWords, " "+word+" ") {
			continue
		}
		for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
			if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= 3 {
				word = stem
				break
			}
		}
		runes := []rune(word)
		terms = append(terms, string(runes[:min(len(runes), 5)]))
	}
	return terms
}

func termSet(s string) map[string]bool {
	set := map[string]bool{}
	for _, term := range claimTerms(s) {
		set[term] = true
	}
	return set
}
