package transcript

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

func TestPublicTranscriptsReadAndMatchTheirLabels(t *testing.T) {
	root := testenv.Data(t, "transcripts")
	type invocation struct {
		Skill string `json:"skill"`
		Via   string `json:"via"`
		OK    bool   `json:"ok"`
	}

	var labels struct {
		Invocations struct {
			Files map[string][]invocation `json:"files"`
		} `json:"skill_invocations"`
	}

	data, err := os.ReadFile(filepath.Join(root, "labels.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &labels))
	require.NotEmpty(t, labels.Invocations.Files)

	found := map[string][]invocation{}
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}

		all, err := ReadFile(filepath.Join(root, name))
		if name == entry.Name() {
			assert.Error(t, err, "%s describes the data, and is no conversation", name)
			return nil
		}

		if !assert.NoError(t, err) {
			return nil
		}

		assert.NotEmpty(t, all[0].Events, name)
		assert.Zero(t, all[0].Unknown+all[0].Dropped, name)
		found[name] = []invocation{}
		for _, use := range all[0].Uses {
			via := "tool"
			if use.ByUser {
				via = "slash"
			}
			if !use.Inferred {
				found[name] = append(found[name], invocation{use.Skill, via, !use.Failed})
			}
		}
		return nil
	}))

	for name, want := range labels.Invocations.Files {
		assert.Equal(t, want, found[name], name)
	}
}
