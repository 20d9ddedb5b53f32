package registry

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// maxIdlePages is how many pages without a skill of the namespace are worth reading
// once its catalog has answered. The host's list then adds only what other tools pushed.
const maxIdlePages = 5

var (
	errEnough   = errors.New("the rest of the list is not needed")
	errFarAhead = errors.New("the namespace is on a later page")
	errNoSeek   = errors.New("the host did not start where it was asked to")
)

// A hostList finds one namespace in a host's list of repositories, which on a shared
// host is long and costly to make. Most hosts sort it and can start anywhere in it,
// but some list by age, or take only their own marks as a start.
type hostList struct {
	pages      func(ctx context.Context, last string, each func([]string) error) error
	prefix     string // the namespace and a slash, or empty for the host's root
	hasCatalog bool
}

// read returns the repositories on the pages that it needed, also if it fails.
func (l hostList) read(ctx context.Context) ([]string, error) {
	listed, err := l.walk(ctx, "", true)
	if !errors.Is(err, errFarAhead) {
		return listed, err
	}

	// An empty answer may only mean that the host did not know the name to start after.
	listed, err = l.walk(ctx, l.prefix, false)
	if err == nil && len(listed) > 0 {
		return listed, nil
	}
	return l.walk(ctx, "", false)
}

// walk reads the pages after start until no more can hold the namespace. With
// maySeek, it stops with errFarAhead where skipping ahead would be cheaper.
func (l hostList) walk(ctx context.Context, start string, maySeek bool) ([]string, error) {
	var order listOrder
	pages, idle := 0, 0

	listed, err := listPages(ctx, "repositories", func(ctx context.Context, _ string, keep func([]string) error) error {
		return l.pages(ctx, start, func(page []string) error {
			if err := keep(page); err != nil {
				return err
			}

			pages++
			order.add(page)
			if len(skillSegments(page, l.prefix)) == 0 {
				idle++
			}

			switch {
			case start != "" && (!order.sorted() || order.before(start)):
				return errNoSeek
			case order.sorted() && order.past(l.prefix):
				return errEnough
			case maySeek && pages > 1 && order.sorted() && order.before(l.prefix): // one page may be the whole list
				return errFarAhead
			case l.hasCatalog && idle >= maxIdlePages:
				return errEnough
			}
			return nil
		})
	})

	if errors.Is(err, errEnough) {
		return listed, nil
	}
	return listed, err
}

// A listOrder follows whether a list is sorted so far. Hosts sort by bytes or by path
// segments, which differ on whether team/x comes before team-b/x.
type listOrder struct {
	last                      string
	notByBytes, notBySegments bool
}

func (o *listOrder) add(page []string) {
	for _, name := range page {
		o.notByBytes = o.notByBytes || name < o.last
		o.notBySegments = o.notBySegments || compareSegments(name, o.last) < 0
		o.last = name
	}
}

func (o *listOrder) sorted() bool { return !o.notByBytes || !o.notBySegments }

// before reports whether the list has yet to reach the prefix, in either order.
func (o *listOrder) before(prefix string) bool {
	return o.last < prefix && compareSegments(o.last, prefix) < 0
}

// past reports whether the list has left the prefix behind, in either order.
func (o *listOrder) past(prefix string) bool {
	return o.last > prefix && compareSegments(o.last, prefix) > 0 && !strings.HasPrefix(o.last, prefix)
}

func compareSegments(a, b string) int {
	return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/"))
}
