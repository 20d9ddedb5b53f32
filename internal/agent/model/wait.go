package model

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	busyPatience  = time.Minute     // for an overloaded server, or a rate limit
	errorPatience = 7 * time.Second // for any other fault of the server, which may be for good
)

// sleep is a variable so that tests need not wait.
var sleep = func(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

// waitWhileBusy repeats attempt while the server is busy, up to a limit. A wait that the
// server asks for is kept in full, provided that it ends before ctx does.
func waitWhileBusy(ctx context.Context, notify notifier, attempt func() error) error {
	var waited time.Duration
	for backoff := time.Second; ; backoff *= 2 {
		err := attempt()
		failed, ok := errors.AsType[*failure](err)
		if !ok {
			return err
		}

		var state string
		patience := busyPatience
		switch failed.cause {
		case overloaded:
			state = "is overloaded"
		case rateLimited:
			state = "reports a rate limit"
		case serverError:
			state, patience = fmt.Sprintf("answered %d", failed.status), errorPatience
		default:
			return err
		}

		wait := max(failed.wait, min(backoff, patience-waited))
		deadline, limited := ctx.Deadline()
		tooLate := limited && wait >= time.Until(deadline)
		if waited >= patience || tooLate {
			return err
		}

		notify.say(fmt.Sprintf("%s %s; trying again in %s", failed.who, state, wait.Round(time.Second)))
		if err := sleep(ctx, wait); err != nil {
			return err
		}

		waited += wait
	}
}
