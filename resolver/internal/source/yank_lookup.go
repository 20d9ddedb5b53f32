package source

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// yankWait is how long a staged change waits for answers. A silent registry must not stop work.
const yankWait = 2 * time.Second

var errNoAnswer = fmt.Errorf("no answer within %s", yankWait)

// A YankLookup asks registries for yanks while skills are being placed. What it
// learns shows in [Sources.Yanked]. It is safe for concurrent use.
type YankLookup struct {
	sources *Sources
	check   registry.YankCheck
	permits chan struct{}
	asked   sync.Map // of skill names
	pending sync.WaitGroup

	ctx    context.Context
	cancel context.CancelCauseFunc

	mu       sync.Mutex
	failures map[string]*yankFailure // by namespace
}

// A yankFailure holds the skills of one namespace that got no answer, and the first cause.
type yankFailure struct {
	names []string
	cause error
}

// LookUpYanks makes no request yet.
func (s *Sources) LookUpYanks(ctx context.Context) *YankLookup {
	l := &YankLookup{sources: s, permits: make(chan struct{}, Parallel), failures: map[string]*yankFailure{}}
	l.ctx, l.cancel = context.WithCancelCause(ctx)
	return l
}

// Ask starts the lookup for one skill and returns at once. It does nothing for a
// skill that is from no registry, or whose yanks are known already.
func (l *YankLookup) Ask(name string, source origin.Source) {
	l.ask(name, source, l.check.Yanked)
}

// AskRecalls is Ask for a skill that stays as it is, where a plain yank is no news.
// Call it after every Ask, since a skill is asked about once.
func (l *YankLookup) AskRecalls(name string, source origin.Source) {
	l.ask(name, source, l.check.Recalled)
}

type yankQuestion func(context.Context, *registry.Repository) ([]registry.Version, error)

func (l *YankLookup) ask(name string, source origin.Source, question yankQuestion) {
	if !source.Traits().Registry || l.sources.OutOfReach(source) {
		return
	}

	known := l.sources.KnowsYanks(source)
	_, asked := l.asked.LoadOrStore(name, true)
	if known || asked {
		return
	}

	l.pending.Add(1)
	l.sources.Go(l.ctx, func(ctx context.Context) {
		defer l.pending.Done()
		l.permits <- struct{}{}
		defer func() { <-l.permits }()

		if err := l.learn(ctx, source, question); err != nil {
			l.fail(name, source, err)
		}
	})
}

func (l *YankLookup) learn(ctx context.Context, source origin.Source, question yankQuestion) error {
	repository, err := l.sources.Repository(source)
	if err != nil {
		return err
	}

	yanked, err := question(ctx, repository)
	if err != nil {
		return err
	}

	l.sources.noteYanks(source, yanked)
	return nil
}

func (l *YankLookup) fail(name string, source origin.Source, err error) {
	if cause := context.Cause(l.ctx); cause != nil {
		err = cause
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	failure := l.failures[source.Namespace()]
	if failure == nil {
		failure = &yankFailure{cause: err}
		l.failures[source.Namespace()] = failure
	}

	failure.names = append(failure.names, name)
}

// Finish waits briefly for the answers. It returns a warning for each namespace
// that could not be asked.
func (l *YankLookup) Finish() []string {
	timer := time.AfterFunc(yankWait, func() { l.cancel(errNoAnswer) })
	l.pending.Wait()
	timer.Stop()
	l.cancel(nil)

	var warnings []string
	for _, namespace := range slices.Sorted(maps.Keys(l.failures)) {
		failure := l.failures[namespace]
		slices.Sort(failure.names)
		warnings = append(warnings, fmt.Sprintf("could not check %s for yanked versions of %s: %v", namespace, text.Some(failure.names, 5), failure.cause))
	}
	return warnings
}
