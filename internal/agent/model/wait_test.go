package model

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

func TestABusyServerIsWaitedForAndTheHintIsTrue(t *testing.T) {
	for _, c := range []struct {
		reply                   turn
		retryAfter, waits, hint string
	}{
		{refusal(529, "Overloaded"), "", "[1s 2s 4s 8s 16s 29s]", "overloaded"},
		{refusal(429, "The engine is overloaded"), "45", "[45s 45s]", "overloaded"},
		{refusal(429, "Rate limit reached. Please try again in 20s."), "", "[20s 20s 20s]", "rate limit; try again in 20s"},
		{refusal(429, "You exceeded your current quota. Please retry in 1m30s."), "", "[1m30s]", "rate limit"},
		{refusal(429, "Slow down"), "3600", "[]", "try again in 1h"},
		{refusal(429, "You exceeded your current quota"), "", "[]", "out of credit"},
		{refusal(400, "Your credit balance is too low"), "", "[]", "out of credit"},
		{refusal(402, "Pay"), "", "[]", "out of credit"},
		{refusal(500, "Oops"), "", "[1s 2s 4s]", "server's side"},
		{refusal(404, "No such model"), "", "[]", "model's name"},
	} {
		s := play(t, "anthropic:m", c.reply)
		s.header.Set("Retry-After", c.retryAfter)
		_, err := s.write(t, "p")
		assert.Contains(t, fault.Hint(err), c.hint, c.reply)
		assert.Equal(t, c.waits, fmt.Sprint(s.waits), c.reply)
		assert.Len(t, s.notes, len(s.waits))
		assert.Len(t, s.requests, len(s.waits)+1)
	}

	s := play(t, "openai:m", refusal(503, ""), done)
	got, err := s.write(t, "p")
	assert.NoError(t, err)
	assert.Equal(t, "done", got)
	assert.Contains(t, s.notes[0], "is overloaded; trying again in 1s")
}
