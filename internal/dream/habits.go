package dream

import (
	"fmt"
	"slices"
	"strings"
)

const maxChecks = 5

// recurringFailures finds the same error mended by the same command. The error
// is tool output, so it is quoted and never written into a memory.
func recurringFailures(threads []thread, forbidden map[string]bool) []finding {
	failed, fixes, printed := map[string][]witness{}, map[string][]witness{}, map[string][]witness{}
	for i, t := range threads {
		for _, s := range t {
			for _, f := range s.Evidence.Failures {
				if f.FixCommand == "" || risky(f.FixCommand) || risky(f.Command) || forbidden[f.FixCommand] {
					continue
				}
				key := f.Key + "\n" + shapeOf(f.FixCommand)
				failed[key] = append(failed[key], witness{i, s.File, f.Line, f.Command})
				fixes[key] = append(fixes[key], witness{thread: i, text: f.FixCommand})
				printed[key] = append(printed[key], witness{i, s.File, f.ErrorLine, f.Error})
			}
		}
	}
	var found []finding
	for _, key := range commonestFirst(failed) {
		command, fix := generalise(failed[key]), generalise(fixes[key])
		advice := fmt.Sprintf("When `%s` fails, what has worked is `%s`", command, fix)
		found = append(found, finding{
			kind: KindFailure, subject: shapeOf(command) + " fails", worth: 3.5, commands: []string{fix},
			summary: advice, description: advice, body: advice + ".", witnesses: slices.Concat(printed[key], failed[key]),
		})
	}
	return found
}

// usualChecks finds the commands with which conversations keep checking their work.
func usualChecks(uses [][]use) []finding {
	byCommand := map[string][]witness{}
	for _, u := range slices.Concat(uses...) {
		if u.checks() {
			byCommand[u.text] = append(byCommand[u.text], u.witness)
		}
	}
	for command, all := range byCommand {
		byCommand[command] = onePerThread(all)
	}
	ranked := commonestFirst(byCommand)
	var commands []string
	var leading, others []witness
	for _, command := range ranked[:min(len(ranked), maxChecks)] {
		all, together := byCommand[command], 0
		for _, w := range all {
			if _, ok := slices.BinarySearchFunc(byCommand[ranked[0]], w.thread, func(w witness, thread int) int { return w.thread - thread }); ok {
				together++
			}
		}
		// One that is seldom run with the commonest is for another kind of work.
		if together >= 2 && together*3 >= len(byCommand[ranked[0]]) {
			commands, leading, others = append(commands, command), append(leading, all[len(leading)%len(all)]), append(others, all...)
		}
	}
	if len(commands) == 0 {
		return nil
	}
	commands = usualOrder(commands, uses, func(u use) string { return u.text })
	list := "`" + strings.Join(commands, "`, `") + "`"
	return []finding{{
		kind: KindProcedure, subject: "checks before finishing", worth: 2.5, commands: commands,
		summary:     "Remember the checks that conversations keep running: " + list,
		description: "Before finishing a change, check it with " + list,
		body:        "Before finishing a change, check it with:\n\n- `" + strings.Join(commands, "`\n- `") + "`",
		witnesses:   slices.Concat(leading, others), leading: len(leading),
	}}
}

// checks reports whether a command tests, lints or formats the work.
func (u use) checks() bool {
	return u.verifies || slices.ContainsFunc(strings.Fields(shapeOf(u.text)), func(word string) bool {
		return strings.HasSuffix(word, "fmt") || word == "format"
	})
}

// usualOrder sorts keys by which came before which in more threads.
func usualOrder(keys []string, uses [][]use, keyOf func(use) string) []string {
	lead := map[[2]string]int{}
	for _, all := range uses {
		last := map[string]int{}
		for i, u := range all {
			if key := keyOf(u); slices.Contains(keys, key) {
				last[key] = i
			}
		}
		for a, i := range last {
			for b, j := range last {
				lead[[2]string{a, b}] += max(-1, min(1, j-i))
			}
		}
	}
	wins := map[string]int{}
	for pair, n := range lead {
		wins[pair[0]] += max(-1, min(1, n))
	}
	return slices.SortedStableFunc(slices.Values(keys), func(a, b string) int { return wins[b] - wins[a] })
}

// generalise writes the commonest form of a command, with a placeholder for
// each argument that varied.
func generalise(commands []witness) string {
	forms := map[string][][]string{}
	for _, c := range commands {
		words := strings.Fields(c.text)
		form := fmt.Sprintf("%03d", len(words))
		for i, word := range words {
			if i == 0 || word[0] == '-' {
				form += fmt.Sprint(" ", i, word)
			}
		}
		forms[form] = append(forms[form], words)
	}
	alike := forms[commonestFirst(forms)[0]]
	general := slices.Clone(alike[0])
	for i, word := range general {
		prefix, varies := word, false
		for _, other := range alike {
			varies = varies || other[i] != word
			for !strings.HasPrefix(other[i], prefix) {
				prefix = prefix[:len(prefix)-1]
			}
		}
		if varies {
			general[i] = strings.TrimLeft(prefix[:strings.LastIndexAny(prefix, "/=")+1], `"'`) + placeholder
		}
	}
	return strings.Join(general, " ")
}
