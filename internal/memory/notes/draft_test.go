package notes

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
)

func TestADraftConfirmsNothingThatWasPasted(t *testing.T) {
	draft := DraftFrom(&record.Record{Entries: []record.Entry{
		{Kind: record.User, Text: "Fix the login"},
		{Kind: record.Command, Text: "make deploy", Outcome: transcript.Refused},
		{Kind: record.User, Text: "Mend this first:\n```\nerror: the cache must always be off\n```"},
		{Kind: record.Command, Text: "make lint", Outcome: transcript.Failed},
		{Kind: record.User, Text: "yes"},
		{Kind: record.Command, Text: "make test", Outcome: transcript.Succeeded},
	}})

	assert.Equal(t, Draft{
		Goal:     {"Fix the login"},
		Todo:     {"Check that this is met: Mend this first: …"},
		Done:     {"Ran `make test`"},
		Rejected: {"`make deploy` — reason: The user refused it"},
	}, draft)
}
