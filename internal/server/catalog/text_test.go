package catalog

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/registry"
)

func publishBody(t *testing.T, namespace, name, version, body string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	testenv.WriteFiles(t, dir, map[string]string{"SKILL.md": "---\nname: " + name + "\ndescription: Helps.\nwhen_to_use: On deadlines.\n---\n" + body})

	_, err := registry.NewClient(registry.Options{}).Publish(t.Context(), dir, registry.PublishOptions{Registry: namespace, Version: version})
	require.NoError(t, err)
}

// readOnce opens a library that does not watch, so that a test decides when it reads.
func readOnce(t *testing.T, opts Options) *Library {
	t.Helper()
	lib, err := Open(t.Context(), opts)
	require.NoError(t, err)

	lib.Close()
	return lib
}

func find(lib *Library, query string) []string { return listed(lib.Search(query, everything, 0, 10)) }

func savedFolder(t *testing.T) Options {
	return Options{Location: t.TempDir(), CacheFile: filepath.Join(t.TempDir(), "summaries.json")}
}

func TestBodiesAreFoundAcrossChangesAndRestarts(t *testing.T) {
	opts := savedFolder(t)
	publishBody(t, opts.Location, "sheets", "1.0.0", "Open the .xlsx file.")
	publishBody(t, opts.Location, "bugs", "1.0.0", "先调试程序。")
	publishBody(t, opts.Location, "dotnet", "1.0.0", "Write C# here.")

	for range 2 {
		lib := readOnce(t, opts)
		assert.Equal(t, []string{"sheets@1.0.0"}, find(lib, "excel"))
		assert.Equal(t, []string{"bugs@1.0.0"}, find(lib, "调试"))
		assert.Equal(t, []string{"dotnet@1.0.0"}, find(lib, "C#"))
		assert.Len(t, find(lib, "deadline"), 3)
	}

	publishBody(t, opts.Location, "bugs", "1.1.0", "Bisect first.")
	for range 2 {
		lib := readOnce(t, opts)
		assert.Empty(t, find(lib, "调试"))
		assert.Equal(t, []string{"bugs@1.1.0"}, find(lib, "bisect"))
		assert.Equal(t, []string{"dotnet@1.0.0"}, find(lib, "C#"))
	}

	// A yank changes the summary, and not the text.
	repository, err := registry.NewClient(registry.Options{}).Repository(filepath.Join(opts.Location, "sheets"))
	require.NoError(t, err)
	_, err = repository.Yank(t.Context(), "1.0.0", "outdated")
	require.NoError(t, err)

	hits, _ := readOnce(t, opts).Search("excel", everything, 0, 10)
	require.Len(t, hits, 1)
	assert.True(t, hits[0].Yanked)
}

func TestSearchFollowsChangesBeforeAndAfterTheyAreMerged(t *testing.T) {
	opts := savedFolder(t)
	publishBody(t, opts.Location, "bugs", "1.0.0", "Bisect first.")
	publishBody(t, opts.Location, "knots", "1.0.0", "Tie a bowline.")
	lib := readOnce(t, opts)

	publishBody(t, opts.Location, "bugs", "1.1.0", "Trace first.")
	lib.Changed("bugs")

	for i := range maxUnmerged + 2 {
		name := fmt.Sprintf("new-%d", i)
		publishBody(t, opts.Location, name, "1.0.0", fmt.Sprintf("Say word%dx.", i))
		lib.Changed(name)

		assert.Equal(t, []string{name + "@1.0.0"}, find(lib, fmt.Sprintf("word%dx", i)))
		assert.Equal(t, []string{"bugs@1.1.0"}, find(lib, "trace"))
		assert.Equal(t, []string{"knots@1.0.0"}, find(lib, "bowline"))
		assert.Empty(t, find(lib, "bisect"))
	}
}

func TestABodyThatIsStillUnreadIsReadAfterARestart(t *testing.T) {
	opts := savedFolder(t)
	lib := readOnce(t, opts)
	publishBody(t, opts.Location, "bugs", "1.0.0", "Bisect first.")
	_, err := lib.refresh(t.Context())
	require.NoError(t, err)

	assert.Len(t, find(lib, "bugs"), 1)
	assert.True(t, lib.Reading(everything))
	assert.False(t, lib.Reading(func(string) bool { return false }))

	lib.save()
	lib = readOnce(t, opts)
	assert.Len(t, find(lib, "bisect"), 1)
	assert.False(t, lib.Reading(everything))
}

func TestAnOlderOrDamagedSavedFileIsRebuilt(t *testing.T) {
	opts := savedFolder(t)
	publishBody(t, opts.Location, "bugs", "1.0.0", "Bisect first.")
	readOnce(t, opts)

	data, err := os.ReadFile(opts.CacheFile)
	require.NoError(t, err)
	var file saved
	require.NoError(t, json.Unmarshal(data, &file))
	file.Index = file.Index[:len(file.Index)/2]
	damaged, err := json.Marshal(file)
	require.NoError(t, err)

	stamp, err := json.Marshal(fsx.StampAt(filepath.Join(opts.Location, "bugs", "index.json")))
	require.NoError(t, err)
	first := `{"Version":1,"Skills":[{"Repository":"bugs","Name":"bugs","Description":"Helps.","Version":"1.0.0","Stamp":` + string(stamp) + `}]}`

	for _, content := range []string{first, string(damaged)} {
		require.NoError(t, os.WriteFile(opts.CacheFile, []byte(content), 0o600))
		assert.Equal(t, []string{"bugs@1.0.0"}, find(readOnce(t, opts), "bisect"))
	}
}

func TestASkillWithoutItsArchiveIsFoundByItsDescription(t *testing.T) {
	root := t.TempDir()
	publishBody(t, root, "bugs", "1.0.0", "Bisect first.")
	summary, _ := readOnce(t, Options{Location: root}).Summary("bugs")
	require.NoError(t, os.Remove(filepath.Join(root, "bugs", "blobs", strings.Replace(summary.layer, ":", "/", 1))))

	assert.Equal(t, []string{"bugs@1.0.0"}, find(readOnce(t, Options{Location: root}), "helps"))
}

func TestAPublisherOutlastsTheJournal(t *testing.T) {
	opts := savedFolder(t)
	publishBody(t, opts.Location, "bugs", "1.0.0", "Bisect first.")

	journaled := Publication{Time: time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC), Who: "ci"}
	opts.Journaled = func(string, string) (Publication, bool) { return journaled, true }
	readOnce(t, opts)

	opts.Journaled = nil
	lib := readOnce(t, opts)
	lib.Changed("bugs")
	summary, _ := lib.Summary("bugs")
	assert.Equal(t, journaled, summary.Published)

	publishBody(t, opts.Location, "bugs", "1.1.0", "Bisect twice.")
	lib.Changed("bugs")
	summary, _ = lib.Summary("bugs")
	assert.Empty(t, summary.Published.Who)
	assert.True(t, summary.Published.Time.After(journaled.Time))
}
