package forge_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/resolver/internal/source/forge"
)

func link(t *testing.T, address string) *url.URL {
	t.Helper()
	parsed, err := url.Parse("https://" + address)
	require.NoError(t, err)
	return parsed
}

func TestRead(t *testing.T) {
	for _, c := range []struct{ address, clone, ref, refAndPath string }{
		{"www.github.com/o/r/", "github.com/o/r.git", "", ""},
		{"github.com/o/r#v1", "github.com/o/r.git", "v1", ""},
		{"github.com/o/r?tab=readme-ov-file#install", "github.com/o/r.git", "", ""},
		{"github.com/o/r.git/tree/main/a", "github.com/o/r.git", "", "main/a"},
		{"github.com/o/r/blob/main/a/SKILL.md?plain=1#L3-L9", "github.com/o/r.git", "", "main/a/SKILL.md"},
		{"github.com/o/r/releases/tag/v1", "github.com/o/r.git", "", "refs/tags/v1"},
		{"github.com/o/r/pull/7/files", "github.com/o/r.git", "refs/pull/7/head", ""},
		{"raw.githubusercontent.com/o/r/refs/heads/main/a/SKILL.md", "github.com/o/r.git", "", "refs/heads/main/a/SKILL.md"},
		{"git.example/o/r/tree/main/a", "git.example/o/r.git", "", "main/a"},
		{"gitlab.com/g/s/r", "gitlab.com/g/s/r.git", "", ""},
		{"gitlab.com/g/s/tree/-/tree/main", "gitlab.com/g/s/tree.git", "", "main"},
		{"git.example:8443/g/s/r/-/tree/x/y/a?ref_type=heads", "git.example:8443/g/s/r.git", "", "refs/heads/x/y/a"},
		{"git.example/g/r/-/merge_requests/4", "git.example/g/r.git", "refs/merge-requests/4/head", ""},
		{"o@dev.azure.com/o/My%20P/_git/r", "o@dev.azure.com/o/My%20P/_git/r", "", ""},
		{"dev.azure.com/o/p/_git/r?path=/s/a&version=GBx%2Fy&_a=contents", "dev.azure.com/o/p/_git/r", "", "refs/heads/x/y/s/a"},
		{"o.visualstudio.com/_git/r?path=%2Fa", "o.visualstudio.com/_git/r", "", "HEAD/a"},
		{"bitbucket.org/o/r/src/3f2a9c1/a/?at=x%2Fy", "bitbucket.org/o/r.git", "", "3f2a9c1/a"},
		{"bitbucket.org/o/r/src/?at=x", "bitbucket.org/o/r.git", "", "x"},
		{"git.example/projects/K/repos/r/browse/a?at=refs%2Ftags%2Fv1", "git.example/scm/K/r.git", "", "refs/tags/v1/a"},
		{"git.example/bb/users/u/repos/r/browse", "git.example/bb/scm/~u/r.git", "", ""},
		{"codeberg.org/o/r", "codeberg.org/o/r.git", "", ""},
		{"git.example/o/r/src/tag/v1/a", "git.example/o/r.git", "", "refs/tags/v1/a"},
		{"git.sr.ht/~u/r/tree/main/item/a", "git.sr.ht/~u/r", "", "main/a"},
	} {
		page, err := forge.Read(link(t, c.address))
		require.NoError(t, err)
		assert.Equal(t, forge.Page{Clone: "https://" + c.clone, Ref: c.ref, RefAndPath: c.refAndPath}, page, c.address)
	}
}

func TestNoPartIsIgnored(t *testing.T) {
	for address, why := range map[string]string{
		"github.com/o":                        "names no repository",
		"github.com/o/r/skills/a":             "is not the page of",
		"github.com/o/r/pull/7/commits/3f2a":  "is not the page of",
		"gitlab.com/o/r/-/issues/1":           "is not the page of",
		"dev.azure.com/o/p/_git/r?version=v1": "is not the page of",
		"github.com/o/r?ref=v1":               "has ?ref",
		"github.com/o/r/tree/main/a#v2":       "and then #v2",
	} {
		_, err := forge.Read(link(t, address))
		assert.ErrorContains(t, err, why, address)
	}
}
