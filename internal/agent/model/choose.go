package model

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A choice is a model's name, which may have to be looked up at first use.
type choice struct {
	mutex  sync.Mutex
	name   string
	lookUp func(context.Context, notifier) (string, error)
}

func (c *choice) get(ctx context.Context, notify notifier) (string, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.name != "" {
		return c.name, nil
	}

	name, err := c.lookUp(ctx, notify)
	c.name = name
	return name, err
}

// listModels returns the names of the server's models, newest first.
func (e endpoint) listModels(ctx context.Context, route string, notify notifier) ([]string, error) {
	type listed struct {
		ID        string
		Created   int64  // OpenAI's
		CreatedAt string `json:"created_at"` // Anthropic's
	}

	reply, err := call[struct{ Data []listed }](ctx, e, http.MethodGet, route, nil, notify)
	if err != nil {
		return nil, err
	}

	slices.SortStableFunc(reply.Data, func(a, b listed) int {
		return cmp.Or(cmp.Compare(b.Created, a.Created), cmp.Compare(b.CreatedAt, a.CreatedAt))
	})

	var names []string
	for _, model := range reply.Data {
		if model.ID != "" {
			names = append(names, model.ID)
		}
	}
	return names, nil
}

// chooseAnthropic finds the model for a name that is empty or an alias such as opus.
func chooseAnthropic(e endpoint, given string) *choice {
	// Claude Code marks the larger window with a suffix that the API does not take.
	name := strings.TrimSuffix(cmp.Or(given, strings.TrimSpace(os.Getenv("ANTHROPIC_MODEL"))), "[1m]")

	family := strings.TrimSuffix(strings.ToLower(name), "plan")
	anyModel := name == "" || family == "default" || family == "best"
	knownFamily := slices.Contains([]string{"opus", "sonnet", "haiku"}, family)
	mayBeFamily := given == "" && regexp.MustCompile(`^[a-z]+$`).MatchString(family)
	if !anyModel && !knownFamily && !mayBeFamily {
		return &choice{name: name}
	}

	return &choice{lookUp: func(ctx context.Context, notify notifier) (string, error) {
		names, err := e.listModels(ctx, "/models?limit=1000", notify)
		if err != nil && !hasNoList(err) {
			return "", err
		}

		isSonnet := func(id string) bool { return strings.Contains(id, "sonnet") }
		newest := slices.IndexFunc(names, func(id string) bool { return strings.Contains(id, family) })
		switch {
		case anyModel:
			return pick(names, isSonnet, "anthropic", notify)
		case slices.Contains(names, name):
			return name, nil
		case newest >= 0:
			notify.say("using " + text.Inert(names[newest], 100) + ", the newest " + family + " that the server lists")
			return names[newest], nil
		case given == "" && knownFamily && len(names) > 0:
			notify.say("ANTHROPIC_MODEL names " + family + ", which the server does not list")
			return pick(names, isSonnet, "anthropic", notify)
		}

		return name, nil // a gateway may know it as it is
	}}
}

// chooseOpenAI takes the newest model for general chat, if no name is given.
func chooseOpenAI(e endpoint, given string) *choice {
	return &choice{name: given, lookUp: func(ctx context.Context, notify notifier) (string, error) {
		names, err := e.listModels(ctx, "/models", notify)
		if err != nil && !hasNoList(err) {
			return "", err
		}

		// The list does not say what a model is for, but its name does.
		noChat := regexp.MustCompile(`(?i)embed|rerank|minilm|\bbge|whisper|tts|audio|realtime|transcribe|image|dall-e|sora|moderation|guard`)
		special := regexp.MustCompile(`(?i)\b(mini|nano|pro|codex|search|research|preview)\b`)
		names = slices.DeleteFunc(names, noChat.MatchString)
		return pick(names, func(id string) bool { return !special.MatchString(id) }, "openai", notify)
	}}
}

// hasNoList reports whether the server answered, but does not serve a list of models.
func hasNoList(err error) bool {
	return failedWith(err, unknown) != nil || failedWith(err, rejected) != nil
}

// pick takes the first name that is preferred, or else the first, and says so.
func pick(names []string, preferred func(string) bool, maker string, notify notifier) (string, error) {
	if len(names) == 0 {
		return "", fault.New(fault.ModelFailed, "no model was named, and the server lists none for chat").
			WithHint("name one, as in %s:NAME, and check the base URL", maker)
	}

	name := names[max(slices.IndexFunc(names, preferred), 0)]
	notify.say("using " + text.Inert(name, 100) + ", from the server's list of models; " + maker + ":NAME chooses another")
	return name, nil
}
