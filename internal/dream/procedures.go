package dream

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/distill"
	"github.com/shelf-skills/shelf/internal/evidence"
)

const (
	placeholder        = "<name>"
	minSteps, maxSteps = 3, 12
	maxNameWords       = 5
	maxGoals           = 12 // are enough to name a job
)

// procedures finds jobs that were asked for in like words and done by like
// commands. Some of those commands must be peculiar to the job, since nearly
// every conversation checks and commits.
func procedures(threads []thread, uses [][]use) []finding {
	byTerm, spread := map[string][]int{}, map[string]int{}
	shapes := make([]map[string]use, len(threads))
	for i, t := range threads {
		shapes[i] = map[string]use{}
		for _, u := range uses[i] {
			shapes[i][shapeOf(u.text)] = u
		}
		for shape := range shapes[i] {
			spread[shape]++
		}
		if len(shapes[i]) >= minSteps {
			for _, term := range evidence.Terms(t[0].Evidence.Goal.Text) {
				byTerm[term] = append(byTerm[term], i)
			}
		}
	}
	var found []finding
	for _, term := range commonestFirst(byTerm) {
		members := byTerm[term]
		steps := map[string][]witness{}
		for _, i := range members {
			for shape, u := range shapes[i] {
				steps[shape] = append(steps[shape], u.witness)
			}
		}
		var usual, peculiar []string
		for _, shape := range commonestFirst(steps) {
			n := len(steps[shape])
			if n < 2 || n*2 <= len(members) || len(usual) == maxSteps {
				break
			}
			usual = append(usual, shape)
			if n*3 >= spread[shape]*2 && !shapes[steps[shape][0].thread][shape].checks() && !routine(shape) {
				peculiar = append(peculiar, shape)
			}
		}
		if len(usual) < minSteps || len(peculiar) == 0 {
			continue
		}
		named := slices.IndexFunc(peculiar, func(shape string) bool { return slices.Contains(evidence.Terms(shape), term) })
		core := peculiar[max(named, 0)]
		var goals []string
		var doers [][]use
		for _, w := range steps[core] {
			goals, doers = append(goals, threads[w.thread][0].Evidence.Goal.Text), append(doers, uses[w.thread])
		}
		job := sharedWording(goals[:min(len(goals), maxGoals)])
		if len(job) < 2 { // one word in common is chance
			continue
		}
		f := procedure(strings.Join(job, " "), usualOrder(usual, doers, func(u use) string { return shapeOf(u.text) }), steps)
		f.witnesses, f.first = steps[core], threads[steps[core][0].thread][0].Evidence
		if said, ok := redirection(threads, steps[core], core); ok {
			f.witnesses, f.leading = append([]witness{said}, f.witnesses...), 2
			f.draft.Rules = append(f.draft.Rules, distill.Note{Text: "The user has had to correct `" + core + "` before. If its arguments are in doubt, ask first."})
		}
		if f.worth = 3; named >= 0 {
			f.worth += 0.25
		}
		found = append(found, f)
	}
	return withoutOverlap(found)
}

// redirection finds where a user stopped a step, in a thread that went on to do it.
func redirection(threads []thread, done []witness, shape string) (witness, bool) {
	for _, w := range done {
		for _, s := range threads[w.thread] {
			for _, c := range s.Evidence.Corrections {
				if shapeOf(c.Context) == shape {
					return witness{w.thread, s.File, c.Line, c.Text}, true
				}
			}
		}
	}
	return witness{}, false
}

// routine steps are part of any job.
func routine(shape string) bool {
	return slices.Contains([]string{"git add", "git commit", "git push", "git pull", "git fetch", "git checkout", "git switch", "git stash"}, shape)
}

// withoutOverlap keeps the best of the procedures that tell of the same conversations.
func withoutOverlap(found []finding) []finding {
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(b.score(), a.score()) })
	taken := map[int]bool{}
	return slices.DeleteFunc(found, func(f finding) bool {
		fresh := 0
		for _, w := range onePerThread(f.witnesses) {
			if !taken[w.thread] {
				fresh++
			}
		}
		if fresh < 2 {
			return true
		}
		for _, w := range f.witnesses {
			taken[w.thread] = true
		}
		return false
	})
}

// sharedWording returns the words of a request that most of the others have too.
func sharedWording(goals []string) []string {
	counts := map[string]int{}
	for _, goal := range goals {
		for _, term := range evidence.Terms(goal) {
			counts[term]++
		}
	}
	var best []string
	bestShare := 0.0
	for _, goal := range goals {
		words := strings.FieldsFunc(strings.ToLower(goal), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' })
		var kept []string
		for _, word := range words {
			common := slices.ContainsFunc(evidence.Terms(word), func(term string) bool { return counts[term]*2 > len(goals) })
			if common && !slices.Contains(kept, word) {
				kept = append(kept, word)
			} else if !common && len(kept) >= 2 { // the name is one phrase
				break
			}
		}
		if share := float64(len(kept)) + 1/float64(1+len(words)); share > bestShare {
			best, bestShare = kept, share
		}
	}
	return best[:min(len(best), maxNameWords)]
}

func procedure(job string, order []string, steps map[string][]witness) finding {
	draft := &distill.Draft{Description: "This project's steps for “" + job + "”. Use when asked for that or for a job like it."}
	f := finding{kind: KindProcedure, subject: job, summary: "Make a skill of the steps to “" + job + "”", draft: draft}
	varies := false
	for _, shape := range order {
		command := generalise(steps[shape])
		varies = varies || strings.Contains(command, placeholder)
		draft.Steps, f.commands = append(draft.Steps, distill.Step{Command: command}), append(f.commands, command)
	}
	if varies {
		draft.Rules = []distill.Note{{Text: "Each `" + placeholder + "` was different from one time to the next. Find out which is meant, and assume no default."}}
	}
	return f
}
