package source

import (
	"context"
	"sync"
)

// background is the work that runs beside a command's main steps.
type background struct {
	closed  context.Context
	close   context.CancelFunc
	running sync.WaitGroup
}

// Go runs work in the background. [Sources.Close] cancels it and waits for it,
// so that nothing is still fetching or writing once a command has failed.
func (s *Sources) Go(ctx context.Context, work func(context.Context)) {
	// The context outlasts work, because a snapshot goes on using the one that opened it.
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(s.background.closed, cancel)
	s.background.running.Go(func() { work(ctx) })
}

// Close ends all background work and git's processes, and removes git's files.
// Snapshots cannot be read afterwards.
func (s *Sources) Close() {
	s.background.close()
	s.background.running.Wait()
	s.git.client.Close()
}
