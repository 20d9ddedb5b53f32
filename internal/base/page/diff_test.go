package page

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryKindOfChangeIsListed(t *testing.T) {
	before := []File{{Path: "edit", Data: []byte("a\nb\n")}, {Path: "gone", Data: []byte{0}}, {Path: "mode"}, {Path: "same"}}
	after := []File{{Path: "edit", Data: []byte("a\nc\n")}, {Path: "mode", Exec: true}, {Path: "new"}, {Path: "same"}}
	assert.Equal(t, []Change{
		{Path: "edit", Kind: "changed", Added: 1, Removed: 1, Lines: []Line{
			{"hunk", 0, 0, "@@ -1,2 +1,2 @@"}, {"", 1, 1, "a"}, {"del", 2, 0, "b"}, {"add", 0, 2, "c"},
		}},
		{Path: "gone", Kind: "removed", Notes: []string{"A binary file, which is not compared."}},
		{Path: "mode", Kind: "changed", Notes: []string{"Now executable."}},
		{Path: "new", Kind: "added"},
	}, Compare(before, after))
}
