package model

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

func TestAModelIsChosenOnceFromTheServersList(t *testing.T) {
	claudes := `{"data":[{"id":"claude-opus-8","created_at":"2026-01"},{"id":"claude-opus-9","created_at":"2026-09"},{"id":"claude-sonnet-9"},{"id":"claude-ode-1"}]}`
	others := `{"data":[{"id":"old","created":1},{"id":"new","created":2},{"id":"new-mini","created":3},{"id":"text-embedding","created":4}]}`
	for _, c := range []struct{ spec, env, list, want string }{
		{"anthropic", "", claudes, "claude-sonnet-9"},
		{"anthropic", "opus[1m]", claudes, "claude-opus-9"},
		{"anthropic", "ode", claudes, "claude-ode-1"},
		{"anthropic:opus", "sonnet", claudes, "claude-opus-9"},
		{"openai", "", others, "new"},
	} {
		t.Setenv("ANTHROPIC_MODEL", c.env)
		s := play(t, c.spec, turn{200, c.list}, done)

		var calls sync.WaitGroup
		for range 3 {
			calls.Go(func() {
				_, err := s.write(t, "p")
				assert.NoError(t, err)
			})
		}

		calls.Wait()

		require.Len(t, s.requests, 4)
		assert.Contains(t, s.requests[0], "/models")
		assert.Contains(t, s.requests[3], `"model":"`+c.want+`"`)
		require.Len(t, s.notes, 1)
		assert.Contains(t, s.notes[0], c.want)
	}
}

func TestAServerWithNoListNeedsAName(t *testing.T) {
	t.Setenv("ANTHROPIC_MODEL", "")
	_, err := play(t, "anthropic", turn{404, ""}).write(t, "p")
	assert.Contains(t, fault.Hint(err), "anthropic:NAME")

	s := play(t, "anthropic:opus", turn{404, ""}, done)
	_, err = s.write(t, "p")
	require.NoError(t, err)
	assert.Contains(t, s.requests[1], `"model":"opus"`)
}

func TestAnUnlistedAliasInTheEnvironmentGivesWay(t *testing.T) {
	t.Setenv("ANTHROPIC_MODEL", "opus")
	s := play(t, "anthropic", turn{200, `{"data":[{"id":"claude-haiku-9"}]}`}, done)
	_, err := s.write(t, "p")
	require.NoError(t, err)
	assert.Contains(t, s.requests[1], `"model":"claude-haiku-9"`)
	assert.Contains(t, s.notes[0], "does not list")
}
