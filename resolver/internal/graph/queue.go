package graph

import (
	"context"
	"sync"

	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// A prefetch asks a source something, so that the answer is remembered.
type prefetch func(context.Context)

// A queue holds the prefetches that wait for their turn. A waiting goroutine
// for each would cost a stack for each skill.
type queue struct {
	mu      sync.Mutex
	waiting []prefetch
	workers int
}

// add queues a prefetch, and reports whether the caller must start a worker.
func (q *queue) add(next prefetch) (needsWorker bool) {
	q.mu.Lock()
	defer q.mu.Unlock()

	q.waiting = append(q.waiting, next)
	if q.workers == source.Parallel {
		return false
	}

	q.workers++
	return true
}

// take gives a worker the oldest prefetch. If there is none, the worker must end.
func (q *queue) take() (next prefetch, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()

	if len(q.waiting) == 0 {
		q.workers--
		return nil, false
	}

	next, q.waiting = q.waiting[0], q.waiting[1:]
	return next, true
}
