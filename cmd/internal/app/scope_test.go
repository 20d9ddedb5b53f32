package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestScopedAddsGlobalToCommandsThatTakeIt(t *testing.T) {
	global := &App{GlobalCommands: []string{"install", "update"}}

	for advice, want := range map[string]string{
		"run: shelf install": "run: shelf install --global",
		"shelf update --force a\nor shelf install, then commit": "shelf update --global --force a\nor shelf install --global, then commit",
		"shelf install --global":                                "shelf install --global",
		"shelf lint pdf":                                        "shelf lint pdf",
		"shelf installs a plugin's skills":                      "shelf installs a plugin's skills",
		"the project requires pdf ^1":                           "your shelf.toml requires pdf ^1",
		"bookshelf install":                                     "bookshelf install",
	} {
		assert.Equal(t, want, global.Scoped(advice))
		assert.Equal(t, advice, New().Scoped(advice))
	}
}
