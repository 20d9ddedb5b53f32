package dream

import (
	"slices"
)

// A thread is one independent conversation: a transcript with its resumed copies.
type thread []*Source

// threadsOf joins the sources that share a mark. Threads keep the order of sources.
func threadsOf(sources []Source) []thread {
	parent := make([]int, len(sources))
	rootOf := func(i int) int {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}

	firstWith := map[string]int{}
	for i := range sources {
		parent[i] = i
		for _, mark := range sources[i].Marks {
			if j, seen := firstWith[mark]; seen {
				a, b := rootOf(i), rootOf(j)
				parent[max(a, b)] = min(a, b)
			} else {
				firstWith[mark] = i
			}
		}
	}

	threads := make([]thread, len(sources))
	for i := range sources {
		threads[rootOf(i)] = append(threads[rootOf(i)], &sources[i])
	}
	return slices.DeleteFunc(threads, func(t thread) bool { return len(t) == 0 })
}

// Independent counts the conversations among sources, taking a resumed copy
// with its original.
func Independent(sources []Source) int { return len(threadsOf(sources)) }
