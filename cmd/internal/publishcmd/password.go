package publishcmd

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/fault"
)

func keyPassword(ctx context.Context, a *app.App, isNew bool) (string, error) {
	for _, name := range []string{"SHELF_PASSWORD", "COSIGN_PASSWORD"} {
		if password, set := os.LookupEnv(name); set {
			return password, nil
		}
	}

	if !a.Interactive() {
		return "", fault.Usage("the private key needs a password, and there is no terminal to ask at").WithHint("set SHELF_PASSWORD")
	}

	password, err := askHidden(ctx, a, "Password for the private key")
	if err != nil || !isNew {
		return password, err
	}

	again, err := askHidden(ctx, a, "The same again")
	if err == nil && again != password {
		err = fault.New(fault.BadPassword, "the passwords differ").WithHint("run shelf keygen again")
	}
	return password, err
}

func askHidden(ctx context.Context, a *app.App, prompt string) (string, error) {
	terminal := int(a.Stdin.Fd())
	state, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(terminal, state) }() // an interrupt would leave echo off
	defer a.Note("")
	_, _ = fmt.Fprintf(a.Stderr, "%s: ", prompt)
	return untilCanceled(ctx, func() (string, error) {
		typed, err := term.ReadPassword(terminal)
		return string(typed), err
	})
}

// untilCanceled lets an interrupt end a read, which cannot itself be canceled.
func untilCanceled(ctx context.Context, read func() (string, error)) (string, error) {
	var answer string
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = read()
		done <- err
	}()

	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		return answer, err
	}
}
