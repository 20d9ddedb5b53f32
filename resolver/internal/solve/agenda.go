package solve

import "container/heap"

// An agenda is a heap of the packages that are needed but not yet decided.
type agenda []*node

// update adds, moves or removes n after a change to it.
func (a *agenda) update(n *node) {
	wasForced := n.forced
	n.forced = n.possible.count() == 1
	waiting := n.needed() && !n.decided
	switch {
	case waiting && n.slot < 0:
		heap.Push(a, n)
	case waiting && n.forced != wasForced:
		heap.Fix(a, n.slot)
	case !waiting && n.slot >= 0:
		heap.Remove(a, n.slot)
	}
}

// promote counts a conflict that n was part of.
func (a *agenda) promote(n *node) {
	n.conflicts++
	if n.slot >= 0 {
		heap.Fix(a, n.slot)
	}
}

func (a *agenda) Len() int { return len(*a) }

// Less puts packages with one version left first: deciding them costs the
// others nothing, and reveals their requirements early.
func (a *agenda) Less(i, j int) bool {
	m, n := (*a)[i], (*a)[j]
	if m.forced != n.forced {
		return m.forced
	}
	if m.conflicts != n.conflicts {
		return m.conflicts > n.conflicts
	}
	return m.order < n.order
}

func (a *agenda) Swap(i, j int) {
	nodes := *a
	nodes[i], nodes[j] = nodes[j], nodes[i]
	nodes[i].slot, nodes[j].slot = i, j
}

func (a *agenda) Push(x any) {
	n := x.(*node)
	n.slot = len(*a)
	*a = append(*a, n)
}

func (a *agenda) Pop() any {
	last := len(*a) - 1
	n := (*a)[last]
	n.slot = -1
	*a = (*a)[:last]
	return n
}
