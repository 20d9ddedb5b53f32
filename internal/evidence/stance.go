package evidence

import (
	"slices"
	"strings"
)

const (
	negations cues = "not|don't|dont|never|avoid|stop|shouldn't|mustn't|no|instead|rather"
	// settings lead from what a rule asks to where or when it holds.
	settings cues = "in|for|on|before|after|when|whenever|if|unless|because|since|as"
	// padding is how people dress a rule, and no part of what it asks.
	padding cues = "told|said|i've|me|my|them|they|repo|repository|project|codebase|going|forward|future|next|time|every|ever|only|need|needs|have|has|than|all|any|some|prefer|want|like|but|then|first|could|would|why|with|by|will|there|it's|that's|okay|hey|take|look|help|thing|things"
)

// A Stance is what a rule asks for and rules out, whatever its wording. Each
// list holds sorted terms.
type Stance struct {
	Wants, Bans []string
	All         []string // those, and the terms that say where or when
}

// Terms returns the sorted stems that carry the meaning of s.
func Terms(s string) []string {
	var found []string
	for word := range strings.FieldsSeq(string(fold(s))) {
		if padding.includes(word) || settings.includes(word) || negations.includes(word) || word == "running" {
			continue
		}
		for _, term := range terms(word) {
			if n := len(term); n > 3 && term[n-1] < 0x80 && (term[n-1] == 'e' || term[n-1] == term[n-2]) { // merge and merged, commit and committed
				term = term[:n-1]
			}
			found = append(found, term)
		}
	}
	return sortedSet(found)
}

// StanceOf reads a rule clause by clause.
func StanceOf(rule string) Stance {
	rule = strings.NewReplacer(
		"不要忘记", " ", "别忘了", " ", "而不是", ", not ", "不要", " not ", "别用", " not ", "别再", " not ", "不能", " not ", "不许", " not ", "禁止", " not ", "不用", " not ", "避免", " not ",
		"使用", " ", "改用", " ", "用", " ", "我们", " ", "这个项目", " ", "以后", " ", "记住", " ", "一律", " ",
		"don't forget", " ", "never forget", " ", "do not forget", " ", "instead of", " not ", "instead", ",", " but ", ",", " - ", ",", ". ", ",",
	).Replace(strings.ToLower(dropOpening(rule, fillers)))
	var s Stance
	for clause := range strings.FieldsFuncSeq(rule, func(r rune) bool { return strings.ContainsRune(",;—()，；。", r) }) {
		into, banning := &s.Wants, false
		for i, word := range strings.Fields(string(fold(clause))) {
			switch {
			case negations.includes(word):
				into, banning = &s.Bans, true
			case word == "without" && banning, word == "always", word == "use" && !banning:
				into = &s.Wants
			case word == "without":
				into = &s.Bans
			case settings.includes(word) && (i == 0 || into == nil || len(*into) > 0):
				into = nil
			default:
				found := Terms(word)
				if s.All = append(s.All, found...); into != nil {
					*into = append(*into, found...)
				}
			}
		}
	}
	return Stance{Wants: sortedSet(s.Wants), Bans: sortedSet(s.Bans), All: sortedSet(s.All)}
}

func sortedSet(words []string) []string {
	slices.Sort(words)
	return slices.Compact(words)
}

// Likeness is the part of their terms that two rules share, from 0 to 1.
func (s Stance) Likeness(other Stance) float64 {
	return 2 * float64(shared(s.All, other.All)) / float64(max(1, len(s.All)+len(other.All)))
}

// Opposes reports whether one rule asks for what the other rules out.
func (s Stance) Opposes(other Stance) bool {
	one, two := shared(s.Bans, other.Wants), shared(other.Bans, s.Wants)
	if one+two <= shared(s.Bans, other.Bans) {
		return false
	}
	return one > 0 && two > 0 || s.Likeness(other) >= 0.5 && (one > 0 && one == len(s.Bans) || two > 0 && two == len(other.Bans))
}

// Agrees reports whether two rules say the same.
func (s Stance) Agrees(other Stance) bool {
	wants, bans, common := shared(s.Wants, other.Wants), shared(s.Bans, other.Bans), shared(s.All, other.All)
	switch {
	case wants+bans == 0, s.Opposes(other):
		return false
	case common == len(s.All) && common == len(other.All):
		return true
	case differ(s.Wants, other.Wants), differ(s.Bans, other.Bans):
		return false
	case wants > 0 && bans > 0:
		return s.Likeness(other) >= 0.4
	}
	return s.Likeness(other) >= 0.6 && (common >= 2 || bans > 0 && slices.Equal(s.Bans, other.Bans))
}

// differ reports whether two lists name different things: they share nothing,
// or all but one term, as "indent with tabs" and "indent with spaces" do.
func differ(a, b []string) bool {
	common := shared(a, b)
	return len(a) > 0 && len(b) > 0 && (common == 0 || len(a) == len(b) && common == len(a)-1)
}

// Includes reports whether a rule says all that another does, and perhaps more.
func (s Stance) Includes(other Stance) bool {
	return len(other.All) >= 2 && shared(s.All, other.All) == len(other.All) && shared(s.Bans, other.Bans) == len(other.Bans) && shared(s.Bans, other.Wants) == 0
}
