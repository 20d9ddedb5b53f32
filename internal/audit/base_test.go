package audit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/resolver"
)

func TestCompareWithCommittedAndIgnoredSkills(t *testing.T) {
	for name, ignore := range map[string]string{"committed": "", "ignored": ".agents\n.claude\n.shelf\n"} {
		t.Run(name, func(t *testing.T) {
			for _, variable := range []string{"HOME", "USERPROFILE", "SHELF_HOME"} {
				t.Setenv(variable, t.TempDir())
			}

			root := filepath.Join(t.TempDir(), "my project")
			write := func(path, content string) {
				path = filepath.Join(root, path)
				require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
				require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
			}

			git := func(args ...string) string {
				out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", root, "-c", "maintenance.auto=false", "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput()
				require.NoError(t, err, string(out))
				return string(out)
			}

			const tides = "---\nname: tides\ndescription: Looks up tides.\n---\nRead the table.\n"

			write("../tides/SKILL.md", tides)
			write(".gitignore", ignore)
			write("shelf.toml", "[skills]\ntides = { path = \"../tides\" }\n")
			opts := resolver.Options{Dir: root}
			project, err := resolver.Open(opts)
			require.NoError(t, err)
			_, err = project.Install(t.Context(), resolver.InstallOptions{})
			require.NoError(t, err)
			git("init")
			git("add", ".")
			git("commit", "-m", "Start")

			write(".agents/skills/tides/SKILL.md", tides+"Then check the moon.\n")
			status := git("status", "--porcelain")
			c, err := Compare(t.Context(), opts, "HEAD")
			require.NoError(t, err)
			assert.Regexp(t, "\\| `tides` \\| \\d+ \\| \\d+ \\(\\+5\\) \\| 0 \\|", c.Markdown())
			assert.Equal(t, status, git("status", "--porcelain"))

			_, err = Compare(t.Context(), opts, "--all")
			assert.ErrorContains(t, err, "not a git ref")
			_, err = Compare(t.Context(), opts, "absent")
			assert.ErrorContains(t, err, `cannot read "absent"`)
		})
	}
}
