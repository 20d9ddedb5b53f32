package cli

import (
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
)

func TestCommandsDeclareThatTheyChangeTheProject(t *testing.T) {
	root := newRoot(app.New())

	var changing []string
	var visit func(prefix string, parent *cobra.Command)
	visit = func(prefix string, parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if cmdutil.MayChangeProject(cmd) {
				changing = append(changing, prefix+cmd.Name())
			}
			visit(prefix+cmd.Name()+" ", cmd)
		}
	}
	visit("", root)

	assert.ElementsMatch(t, []string{
		"add", "install", "update", "remove", "import", "shelve", "unshelve",
		"setup", "edit", "distill", "rollback", "review", "review accept",
		"memory add", "memory edit", "memory rm", "memory import",
		"notes new", "notes add", "notes start", "notes done", "notes block", "notes archive",
	}, changing)

	index, flags, err := root.Find([]string{"index", "--write", "AGENTS.md"})
	require.NoError(t, err)
	require.NoError(t, index.ParseFlags(flags))
	assert.True(t, cmdutil.MayChangeProject(index))
}

func TestHelpLeavesOutWhatOnlyAgentsRun(t *testing.T) {
	root := newRoot(app.New())
	help := root.UsageString()

	assert.Regexp(t, `Memory:\n  memory .*\n  notes `, help)

	for _, name := range []string{"hook", "mcp"} {
		assert.NotContains(t, help, "\n  "+name+" ")

		cmd, _, err := root.Find([]string{name})
		require.NoError(t, err)
		assert.Contains(t, cmd.UsageString(), "shelf "+name)
	}
}
