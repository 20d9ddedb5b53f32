package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/shelf-skills/shelf/cmd/internal/app"
)

func TestEveryCommandIsGroupedAndHasExamplesThatParse(t *testing.T) {
	root := newRoot(app.New())
	for _, cmd := range root.Commands() {
		assert.NotEmpty(t, cmd.GroupID, cmd.Name())
	}

	for queue := []*cobra.Command{root}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		cmd := queue[0]
		t.Run(cmd.CommandPath(), func(t *testing.T) {
			require.NotEmpty(t, cmd.Example)
			shown := false
			for line := range strings.Lines(cmd.Example) {
				assert.Regexp(t, `^  \S`, line)
				called := parseExample(t, line)
				shown = shown || strings.HasPrefix(called.CommandPath()+" ", cmd.CommandPath()+" ")
			}

			assert.True(t, shown, "no example shows this command")
		})
	}
}

// parseExample puts the shelf call in a line of shell through every check that comes before running it.
func parseExample(t *testing.T, line string) *cobra.Command {
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	require.NoError(t, err, line)
	var args []string
	for node := range syntax.Preorder(script) {
		if call, ok := node.(*syntax.CallExpr); ok && call.Args[0].Lit() == "shelf" {
			args, err = expand.Fields(nil, call.Args[1:]...)
			require.NoError(t, err, line)
		}
	}

	require.NotEmpty(t, args, "%s does not call shelf", line)
	cmd, rest, err := newRoot(app.New()).Find(args)
	require.NoError(t, err, line)
	require.NoError(t, cmd.ParseFlags(rest), line)
	require.NoError(t, cmd.ValidateFlagGroups(), line)
	require.NoError(t, cmd.ValidateArgs(cmd.Flags().Args()), line)
	return cmd
}
