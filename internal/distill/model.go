package distill

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/model"
)

const (
	defaultWindow  = 16384
	smallestWindow = 2048
)

// Window returns the tokens that a request and its answer may take together:
// SHELF_MODEL_WINDOW, or a default.
func Window() (int, error) {
	setting := os.Getenv("SHELF_MODEL_WINDOW")
	if setting == "" {
		return defaultWindow, nil
	}
	window, err := strconv.Atoi(setting)
	if err != nil || window < smallestWindow {
		return 0, fault.Usage("SHELF_MODEL_WINDOW is %q, not a number of tokens from %d up", setting, smallestWindow).
			WithHint("set it to the model's context window, such as 4096")
	}
	return window, nil
}

// Ask has a model word the skill, within [Window]. The draft has yet to go
// through [Check].
func Ask(ctx context.Context, writer model.Model, ev *evidence.Evidence) (Draft, error) {
	window, err := Window()
	if err != nil {
		return Draft{}, err
	}
	reply, err := writer.Ask(ctx, model.Request{
		System: writerInstructions,
		Prompt: evidenceBlock(ev, window),
		Schema: answerSchema(),
	})
	if err != nil {
		return Draft{}, err
	}
	draft, err := ParseAnswer(reply)
	if err != nil {
		return Draft{}, fault.New("invalid_answer", "%w", fmt.Errorf("the model's reply cannot be used: %w", err)).
			WithHint("try again, choose another model, or leave out --model")
	}
	return draft, nil
}
