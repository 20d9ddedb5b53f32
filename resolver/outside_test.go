package resolver

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/registry"
)

// reachingKit is a repository of skills that use each other, and files that they share.
func reachingKit(t *testing.T) string {
	dir := t.TempDir()
	for name, body := range map[string]string{
		"comic":   "Run `sh ${SKILL_DIR}/../painter/draw.sh`.",
		"painter": "Read [this](../palette/SKILL.md) and [that](../comic/SKILL.md).",
		"palette": "Never write `../../etc/passwd`.",
		"report":  "Run ${CLAUDE_PLUGIN_ROOT}/render.py, then read ../../list.md.",
	} {
		put(t, dir+"/skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: Does a job.\n---\n"+body+"\n")
	}

	put(t, dir+"/list.md", "One.")
	for _, args := range []string{"init -q -b main", "add -A", "-c user.name=t -c user.email=t@example.com commit -qm one"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		git.Dir = dir
		require.NoError(t, git.Run())
	}
	return dir
}

func TestAddNamesWhatIsOutsideASkill(t *testing.T) {
	scratchUser(t)
	kit := reachingKit(t)
	repository := "file://" + filepath.ToSlash(kit) + "#main"
	warnings := func(from string, skills ...string) string {
		report, err := project(t, "").Add(t.Context(), []string{from}, AddOptions{Selection: Selection{Skills: skills}})
		require.NoError(t, err)
		return strings.Join(report.Warnings, "\n")
	}

	for _, from := range []string{kit, repository} {
		assert.Contains(t, warnings(from, "report"), "${CLAUDE_PLUGIN_ROOT}/render.py (SKILL.md:5), ../../list.md (SKILL.md:5)")
		assert.Contains(t, warnings(from, "comic"), "not installed: painter")
		assert.Empty(t, warnings(from, "comic", "painter", "palette"))
	}
	assert.Contains(t, warnings(repository, "comic"), "shelf add '"+repository+"' --skill painter")
}

func TestAddOffersSiblings(t *testing.T) {
	scratchUser(t)
	kit, published := reachingKit(t), t.TempDir()
	results, err := registry.NewClient(registry.Options{}).PublishAll(t.Context(), kit, registry.PublishOptions{Registry: published, Version: "1.0.0"})
	require.NoError(t, err)
	for _, result := range results {
		warned := strings.Contains(strings.Join(result.Warnings, "\n"), "will lack")
		assert.Equal(t, result.Name != "palette", warned, result.Name)
	}

	for from, skills := range map[string][]string{kit + "/skills/comic": nil, "file://" + filepath.ToSlash(kit): {"comic"}, "comic": nil} {
		for accept, want := range map[bool][]string{true: {"painter", "palette"}, false: {"painter"}} {
			var offered []string
			opts := AddOptions{Selection: Selection{Skills: skills}, Offer: func(_ string, siblings []string) bool {
				offered = append(offered, siblings...)
				return accept
			}}

			report, err := project(t, "registry = '"+published+"'\n").Add(t.Context(), []string{from}, opts)
			require.NoError(t, err)
			assert.Equal(t, want, offered, from)
			assert.Equal(t, accept, report.Skills == 3, from)
		}
	}
}
