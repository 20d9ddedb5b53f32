package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestClaudeDropsAndShadows(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("SLASH_COMMAND_TOOL_CHAR_BUDGET", "")
	tmp, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	opts := Options{Root: filepath.Join(tmp, "project"), Home: filepath.Join(tmp, "home")}
	write := func(root, name string) {
		dir := filepath.Join(root, ".claude", "skills", name)
		require.NoError(t, os.MkdirAll(dir, 0o755))
		document := "---\nname: " + name + "\ndescription: " + strings.Repeat("x", 300) + "\n---\nBody.\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(document), 0o644))
	}

	for i := range 40 {
		write(opts.Root, fmt.Sprintf("s%02d", i))
	}

	write(opts.Home, "s07")

	report, err := Run(t.Context(), opts)
	require.NoError(t, err)
	require.Len(t, report.Skills, 41)
	require.Contains(t, report.Agents[0].Dropped, "s39")
	require.Equal(t, []string{"s07"}, report.Agents[0].Shadowed)

	opts.Window = 1_000_000
	report, err = Run(t.Context(), opts)
	require.NoError(t, err)
	require.Empty(t, report.Agents[0].Dropped)
}
