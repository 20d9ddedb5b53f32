package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shelf-skills/shelf/cmd/internal/app"
)

func TestOnlyTheCommandsThatAreNeededAreBuilt(t *testing.T) {
	hasInstall := func(args ...string) bool {
		cmd, _, _ := newRoot(app.New(), args...).Find([]string{"install"})
		return cmd.Name() == "install"
	}

	assert.False(t, hasInstall("hook"))
	assert.False(t, hasInstall("load", "install"))
	assert.False(t, hasInstall("--version"))

	assert.True(t, hasInstall())
	assert.True(t, hasInstall("help", "hook"))
	assert.True(t, hasInstall("--version", "--help"))
	assert.True(t, hasInstall("-C", "hook", "install"))
	assert.True(t, hasInstall("__complete", "in"))
}

// BenchmarkTree compares what a hook builds with the whole tree.
func BenchmarkTree(b *testing.B) {
	for _, command := range []string{"hook", "help"} {
		b.Run(command, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				newRoot(app.New(), command)
			}
		})
	}
}
