package app

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shelf-skills/shelf/cmd/internal/app/picker"
)

func TestParsePicks(t *testing.T) {
	items := []picker.Item{{Name: "pdf"}, {Name: "code-review"}, {Name: "周报"}, {Name: "tides"}}
	for answer, want := range map[string][]int{"": nil, "all": {0, 1, 2, 3}, "4, 1-2 2": {0, 1, 3}, "周报，code-review": {1, 2}} {
		got, err := parsePicks(answer, items)
		assert.NoError(t, err, answer)
		assert.Equal(t, want, got, answer)
	}

	for _, answer := range []string{"0", "5", "3-2", "pfd"} {
		_, err := parsePicks(answer, items)
		assert.ErrorContains(t, err, "not in the list", answer)
	}
}
