package agent

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryRowIsComplete(t *testing.T) {
	for _, a := range All() {
		for _, typed := range []string{a.ID, a.Name} {
			found, _ := Find(typed)
			assert.Equal(t, a.Name, found.Name, "%q finds another agent", typed)
		}

		assert.NotEmpty(t, a.Project, a.ID)
		assert.NotEmpty(t, a.User, a.ID)
		assert.Equal(t, a.Program.Name == "", a.Program.Protocol == 0, "%s: a program needs a name and a protocol", a.ID)
		if a.Listing != nil {
			assert.NotNil(t, a.Listing.Build, a.ID)
			assert.Positive(t, a.Listing.Depth, a.ID)
		}
		for _, store := range a.Transcripts {
			assert.NotZero(t, store.Layout, a.ID)
		}
	}
}

func TestGeminiHasOneID(t *testing.T) {
	for _, typed := range []string{"gemini", "gemini-cli", "Gemini CLI"} {
		found, _ := Find(typed)
		assert.Equal(t, "gemini", found.ID, typed)
	}
}
