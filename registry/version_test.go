package registry_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/registry"
)

// release publishes versions of a skill. One that ends in ! is then yanked.
func release(t *testing.T, client *registry.Client, location, name, versions string) {
	for spec := range strings.FieldsSeq(versions) {
		version, yanked := strings.CutSuffix(spec, "!")
		dir := folder(t, map[string]string{"SKILL.md": document(name, "", version)})
		result, err := client.Publish(t.Context(), dir, options{Registry: location, Version: version})
		require.NoError(t, err)

		if yanked {
			_, err = open(t, client, result.Repository).Yank(t.Context(), version, "withdrawn")
			require.NoError(t, err)
		}
	}
}

func TestBumps(t *testing.T) {
	const refused = "version_exists"
	for _, c := range []struct{ published, frontmatter, patch, minor, major string }{
		{"1.4.0 2.0.0-rc.1", "", "1.4.1", "1.5.0", "2.0.0"},
		{"1.4.0 1.4.1-rc.1", "", "1.4.1", "1.5.0", "2.0.0"},
		{"1.4.0 3.0.0-rc.1!", "1.4.0", "1.4.1", "1.5.0", "2.0.0"},
		{"2.0.0-rc.1 2.0.0", "2.0.0-rc.1", "2.0.1", "2.1.0", "3.0.0"},
		{"1.4.0 1.4.1!", "", "1.4.2", "1.5.0", "2.0.0"},
		{"1.0.0", "2.0.0", "2.0.0", "2.0.0", "2.0.0"},
		{"1.0.0", "v1.1", "1.1.0", "1.1.0", "2.0.0"},
		{"1.0.0 1.2.0", "1.0.0", "1.2.1", "1.3.0", "2.0.0"},
		{"1.0.0 2.0.0!", "2.0.0", "2.0.1", "2.1.0", "3.0.0"},
		{"1.4.0 2.0.0-rc.1", "2.0.0", "2.0.0", "2.0.0", "2.0.0"},
		{"1.4.0 2.0.0-rc.1", "2.0.0-rc.2", "2.0.0-rc.2", "2.0.0-rc.2", "2.0.0-rc.2"},
		{"1.4.0 2.0.0-rc.1", "2.0.0-rc.1", refused, refused, "2.0.0"},
		{"2.0.0-rc.1", "", "2.0.0", "2.0.0", "2.0.0"},
		{"2.0.0-rc.1", "2.0.0-rc.1", refused, refused, refused},
		{"", "3.1.0", "3.1.0", "3.1.0", "3.1.0"},
	} {
		client, location := newClient(t), t.TempDir()
		release(t, client, location, "tides", c.published)
		dir := tides(t, "version: "+c.frontmatter+"\n", "changed")

		for part, want := range map[string]string{"patch": c.patch, "minor": c.minor, "major": c.major} {
			result, err := client.Publish(t.Context(), dir, options{Registry: location, Bump: part, DryRun: true})
			got := string(fault.CodeOf(err))
			if err == nil {
				got = result.Version
			}

			assert.Equal(t, want, got, "%s after %s, with %q in the frontmatter", part, c.published, c.frontmatter)
		}
	}
}
