package dream

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/evidence"
)

// A thread is one independent conversation: a transcript with its resumed copies.
type thread []Source

// threadsOf joins sources that share their opening, their ID or an event, and
// leaves out sub-agents. Threads keep the order of sources.
func threadsOf(sources []Source) []thread {
	const uniqueID = 16 // a shorter ID may be a counter
	parent := make([]int, len(sources))
	rootOf := func(i int) int {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	first := map[string]int{}
	for i, s := range sources {
		parent[i] = i
		if s.SubAgent {
			continue
		}
		marks := []string{s.Origin}
		if s.Evidence.Conversation != filepath.Base(s.File) {
			marks = append(marks, s.Evidence.Conversation)
		}
		mark := func(place evidence.Place, said string) {
			if len(place.Event) >= uniqueID {
				marks = append(marks, place.Event+said)
			}
		}
		for _, said := range slices.Concat(s.Evidence.Corrections, s.Evidence.Requests, []evidence.Statement{s.Evidence.Goal}) {
			mark(said.Place, said.Text)
		}
		for _, c := range s.Evidence.Commands {
			mark(c.Place, c.Command)
		}
		for _, m := range marks {
			if j, ok := first[m]; ok {
				a, b := rootOf(i), rootOf(j)
				parent[max(a, b)] = min(a, b)
			} else if m != "" {
				first[m] = i
			}
		}
	}
	joined := make([]thread, len(sources))
	for i, s := range sources {
		if !s.SubAgent {
			joined[rootOf(i)] = append(joined[rootOf(i)], s)
		}
	}
	return slices.DeleteFunc(joined, func(t thread) bool { return len(t) == 0 })
}

// A witness is a place that should bear a finding out. It becomes a quote once
// its text is found there.
type witness struct {
	thread int
	file   string
	line   int
	text   string
}

// onePerThread keeps the first witness of each thread.
func onePerThread(all []witness) []witness {
	seen := map[int]bool{}
	var kept []witness
	for _, w := range all {
		if !seen[w.thread] {
			seen[w.thread], kept = true, append(kept, w)
		}
	}
	return kept
}

// A use is a command that worked in a thread.
type use struct {
	witness
	verifies bool
}

// usesOf lists each thread's commands in the order of their lines, without
// those that are too risky to recommend.
func usesOf(threads []thread) [][]use {
	all := make([][]use, len(threads))
	for i, t := range threads {
		for _, s := range t {
			from := len(all[i])
			for _, c := range s.Evidence.Commands {
				if !risky(c.Command) {
					all[i] = append(all[i], use{witness{i, s.File, c.Line, c.Command}, c.Verifies})
				}
			}
			slices.SortStableFunc(all[i][from:], func(a, b use) int { return a.line - b.line })
		}
	}
	return all
}

// risky commands destroy work, fetch code or span lines. An agent may have run
// one because tool output told it to, so only a user's words can recommend it.
func risky(command string) bool {
	return strings.ContainsAny(command, "`\n") || strings.Contains(command, "://") || slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		return slices.Contains([]string{"curl", "wget", "sudo", "eval", "rm", "--force", "--hard", "--no-verify"}, word)
	})
}

// shapeOf names a command by its program and subcommands, without its arguments.
func shapeOf(command string) string {
	words := strings.Fields(command)
	if len(words) > 3 && words[0] == "cd" && words[2] == "&&" {
		words = words[3:]
	}
	for len(words) > 1 && strings.Contains(words[0], "=") {
		words = words[1:]
	}
	n := min(1, len(words))
	for n < min(len(words), 3) && !strings.ContainsAny(words[n][:1], `-"'<$.`) && (n == 1 && words[0] != "git" || !strings.Contains(words[n], "/")) {
		if n++; words[0] == "git" { // what follows names a branch or a remote
			break
		}
	}
	return strings.Join(words[:n], " ")
}

// commonestFirst returns the keys that have the longest lists first.
func commonestFirst[T any](lists map[string][]T) []string {
	return slices.SortedFunc(maps.Keys(lists), func(a, b string) int {
		return cmp.Or(len(lists[b])-len(lists[a]), strings.Compare(a, b))
	})
}
