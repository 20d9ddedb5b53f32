package httpx

import (
	"context"
	"sync"
	"time"
)

const (
	// The gap between requests starts at firstWait, and doubles up to maxGap.
	maxGap = 4 * time.Second
	// A gap that has shrunk below minGap is dropped.
	minGap = 10 * time.Millisecond
	// Limits by the second or the minute lift within this time. Others take hours.
	patience = 70 * time.Second
	// This ends a request that is always refused while others get through.
	maxPacedAttempts = 40
)

// paces holds one pace for each host. The zero value is ready to use.
type paces struct {
	mu    sync.Mutex
	hosts map[string]*pace
}

func (p *paces) of(host string) *pace {
	p.mu.Lock()
	defer p.mu.Unlock()

	if p.hosts == nil {
		p.hosts = map[string]*pace{}
	}
	if p.hosts[host] == nil {
		p.hosts[host] = &pace{turn: make(chan struct{}, 1)}
	}
	return p.hosts[host]
}

// A pace spaces out all requests to a host that has answered 429. A refusal
// widens the gap between them, and any other answer narrows it.
type pace struct {
	turn chan struct{} // held by the request that is next to go

	mu          sync.Mutex
	gap         time.Duration
	next        time.Time // nothing is sent before this
	widened     time.Time
	lastRefusal time.Time
	stuckSince  time.Time // the first refusal since a refused request last got through
}

// wait returns when a request may be sent. Requests go in the order they came.
func (p *pace) wait(ctx context.Context) error {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}

	for delay := p.take(); delay > 0; delay = p.take() {
		if err := sleep(ctx, delay); err != nil {
			return err
		}
	}
	return nil
}

// take uses the next slot if it has come, or else says how far off it is.
func (p *pace) take() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()

	now := time.Now()
	if now.Sub(p.lastRefusal) > patience {
		p.gap, p.stuckSince = 0, time.Time{}
	}
	if p.hopeless() {
		return 0
	}
	if now.Before(p.next) {
		return p.next.Sub(now)
	}

	p.next = now.Add(p.gap)
	return 0
}

// refused notes a 429, and reports whether waiting may still help.
func (p *pace) refused(sent time.Time, retryAfter time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()

	now := time.Now()
	p.lastRefusal = now
	if p.stuckSince.IsZero() {
		p.stuckSince = now
	}

	// Requests that were already under way say nothing about the new gap.
	if sent.After(p.widened) {
		p.gap = min(max(2*p.gap, firstWait), maxGap)
		p.widened = now
	}

	resume := now.Add(max(p.gap, retryAfter))
	if resume.After(p.next) {
		p.next = resume
	}
	return !p.hopeless()
}

// answered notes any answer but 429. Only a request that was refused before
// shows that waiting helps, since a host may limit some routes and not others.
func (p *pace) answered(wasRefused bool) {
	p.mu.Lock()
	defer p.mu.Unlock()

	p.gap -= p.gap / 4
	if p.gap < minGap {
		p.gap = 0
	}
	if wasRefused {
		p.stuckSince = time.Time{}
	}
}

// hopeless reports that the host's allowance is used up, so that pacing would
// only delay the error. The caller holds mu.
func (p *pace) hopeless() bool {
	return !p.stuckSince.IsZero() && p.lastRefusal.Sub(p.stuckSince) > patience
}
