package lock

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/skill"
)

func FuzzLock(f *testing.F) {
	digest := `"sha256:` + strings.Repeat("a", 64) + "\"\n"
	for _, seed := range []string{
		"",
		"version = 1\n[skills.a]\npath = 'a'\nrequires = { b = '../b' }\n",
		"version = 1\n[skills.a]\npath = 'skills/a'\nrequires = { 'b@^1' = 'b', 'r.example/t/c:1.0.0' = 'c' }\n",
		"version = 1\n[skills.\"a.b\"]\nversion = '1.0.0'\noci = 'r.example/t/a'\nmanifest = " + digest + "layer = " + digest + "hash = " + digest,
		"version = 1\r\n[skills.'字']\ngit = 'git@h.example:r'\npath = 's/a'\nref = 'main'\ndeclared = '2'\ncommit = '" + strings.Repeat("b", 40) + "'\nhash = " + digest,
		"version = 1\nskills.a = { path = '~/a.zip', skill = 'x' }\n<<<<<<< HEAD\n",
	} {
		f.Add([]byte(seed))
	}

	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := Parse(data)
		if err != nil {
			require.Regexp(t, `^shelf\.lock(:\d+: | has format)`, err.Error())
			return
		}

		for name, entry := range parsed {
			require.True(t, skill.SafeName(name), name)
			require.NoError(t, entry.Source.Check())
			for _, requirement := range entry.Requires {
				require.True(t, skill.SafeName(requirement.Folder), requirement.Folder)
			}
		}

		encoded := parsed.Encode()
		again, err := Parse(encoded)
		require.NoError(t, err, "%s", encoded)
		require.Equal(t, parsed, again)
		require.Equal(t, parsed.Names(), Names(encoded))
	})
}
