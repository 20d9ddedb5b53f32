package dream

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/evidence"
)

const (
	// firmRule is the weight of words that plainly say how to work. Weaker ones
	// are often about the task at hand.
	firmRule = 0.8
	// maxRivals bounds how many rules one term is compared with, to keep the work linear.
	maxRivals = 50
)

// A rule is one thing that users asked for, in any wording.
type rule struct {
	best      evidence.Statement
	stance    evidence.Stance
	witnesses []witness
	skills    map[string][]witness // by the skill that was in use
	rivals    []*rule
	doubted   bool // what it refuses went on being run
}

// rulesOf groups corrections that say the same, each under its firmest wording,
// and links the groups that oppose each other.
func rulesOf(threads []thread) []*rule {
	type said struct {
		evidence.Statement
		at witness
	}
	var all []said
	for i, t := range threads {
		for _, s := range t {
			for _, c := range s.Evidence.Corrections {
				all = append(all, said{c, witness{i, s.File, c.Line, c.Text}})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b said) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), strings.Compare(a.Text, b.Text)) })
	var rules []*rule
	byTerm, byText := map[string][]*rule{}, map[string]*rule{}
	for _, s := range all {
		r := byText[s.Text]
		if r == nil {
			stance := evidence.StanceOf(s.Text)
			var near []*rule
			for _, term := range stance.All {
				near = append(near, byTerm[term][:min(len(byTerm[term]), maxRivals)]...)
			}
			if i := slices.IndexFunc(near, func(other *rule) bool { return other.stance.Agrees(stance) }); i >= 0 {
				r = near[i]
			} else {
				r = &rule{best: s.Statement, stance: stance, skills: map[string][]witness{}}
				rules = append(rules, r)
				for _, term := range stance.All {
					byTerm[term] = append(byTerm[term], r)
				}
			}
			for _, other := range near {
				if other != r && other.stance.Opposes(stance) && !slices.Contains(r.rivals, other) {
					r.rivals, other.rivals = append(r.rivals, other), append(other.rivals, r)
				}
			}
			byText[s.Text] = r
		}
		r.witnesses = append(r.witnesses, s.at)
		if s.Skill != "" {
			r.skills[s.Skill] = append(r.skills[s.Skill], s.at)
		}
	}
	return rules
}

// repeatedRules finds what users said in two conversations, and what they said both ways.
func repeatedRules(rules []*rule) []finding {
	var found []finding
	shown := map[*rule]bool{}
	for _, r := range rules {
		shown[r] = true
		for _, rival := range r.rivals {
			if !shown[rival] && r.best.Weight >= firmRule {
				found = append(found, finding{
					kind: KindContradiction, subject: r.best.Text, worth: 2,
					summary:   fmt.Sprintf("Conversations disagree: “%s” and “%s”", r.best.Text, rival.best.Text),
					witnesses: slices.Concat(r.witnesses[:1], rival.witnesses, r.witnesses[1:]),
				})
			}
		}
		// Words that only sound like a rule must recur more often, and a question is never one.
		firm := r.best.Weight >= firmRule || len(onePerThread(r.witnesses)) >= 3 && len(r.stance.All) >= 3
		if len(r.rivals) > 0 || r.doubted || !firm || strings.HasSuffix(r.best.Text, "?") || strings.HasSuffix(r.best.Text, "？") {
			continue
		}
		f := finding{kind: KindCorrection, subject: r.best.Text, worth: 4, summary: "Remember: " + r.best.Text, description: r.best.Text, body: r.best.Text, witnesses: r.witnesses}
		if r.best.Weight < firmRule {
			f.worth = 1.5
		}
		if names := commonestFirst(r.skills); len(names) > 0 && len(onePerThread(r.skills[names[0]])) == len(onePerThread(r.witnesses)) {
			f.skill = names[0]
		}
		found = append(found, f)
	}
	return found
}

// refusals finds commands that a user forbade and that other conversations ran
// without objection. It marks the rules that this puts in doubt, and returns
// every forbidden command, since none of them may be recommended.
func refusals(threads []thread, uses [][]use, rules []*rule) (found []finding, forbidden map[string]bool) {
	refused, latest := map[string][]witness{}, map[string]time.Time{}
	for i, t := range threads {
		for _, s := range t {
			for _, r := range s.Evidence.Rejected {
				at := slices.IndexFunc(s.Evidence.Corrections, func(c evidence.Statement) bool { return c.Line >= r.Line })
				if r.Voice != evidence.User || r.Command == "" || at < 0 || len(evidence.StanceOf(r.Reason).Bans) == 0 {
					continue
				}
				said := s.Evidence.Corrections[at]
				refused[r.Command] = append(refused[r.Command], witness{i, s.File, said.Line, said.Text})
				if s.Evidence.Time.After(latest[r.Command]) {
					latest[r.Command] = s.Evidence.Time
				}
			}
		}
	}
	ran := map[string][]witness{}
	for _, u := range slices.Concat(uses...) {
		if against := refused[u.text]; against != nil && !slices.ContainsFunc(against, func(w witness) bool { return w.thread == u.thread }) {
			ran[u.text] = append(ran[u.text], u.witness)
		}
	}
	forbidden = map[string]bool{}
	doubted := map[witness]bool{}
	for _, command := range commonestFirst(refused) {
		forbidden[command] = true
		against, runs := onePerThread(refused[command]), onePerThread(ran[command])
		// A repeated refusal outweighs the runs that came before it.
		since := slices.ContainsFunc(runs, func(w witness) bool { return !threads[w.thread][0].Evidence.Time.Before(latest[command]) })
		if len(runs) == 0 || len(against) > 1 && !since {
			continue
		}
		for _, w := range against {
			doubted[w] = true
		}
		found = append(found, finding{
			kind: KindContradiction, subject: command, worth: 2,
			summary:   fmt.Sprintf("Conversations disagree: `%s` was refused in %d and ran without objection in %d", command, len(against), len(runs)),
			witnesses: slices.Concat(against[:1], runs, against[1:]),
		})
	}
	for _, r := range rules {
		r.doubted = slices.ContainsFunc(r.witnesses, func(w witness) bool { return doubted[w] })
	}
	return found, forbidden
}
