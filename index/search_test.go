package index_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/testenv"
)

func searchProject(t *testing.T, files map[string]string) (ix *index.Index, root string) {
	t.Setenv("SHELF_HOME", t.TempDir())
	root = t.TempDir()
	testenv.WriteFiles(t, root, files)
	ix, err := index.Open(root)
	require.NoError(t, err)
	return ix, root
}

func hitNames(t *testing.T) func([]index.Hit, error) []string {
	return func(hits []index.Hit, err error) (names []string) {
		require.NoError(t, err)
		for _, hit := range hits {
			names = append(names, hit.Name)
		}
		return names
	}
}

func requireQuiet(t *testing.T, ix *index.Index) {
	data, err := os.ReadFile("testdata/ordinary-prompts.txt")
	require.NoError(t, err)
	prompts := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
	require.Len(t, prompts, 200)
	for hundred := range slices.Chunk(prompts, 100) {
		silent := 0
		for _, prompt := range hundred {
			if hitNames(t)(ix.Suggest(prompt)) == nil {
				silent++
			}
		}

		t.Logf("silent on %d of 100", silent)
		assert.GreaterOrEqual(t, silent, 95)
	}
}

func TestSearchFollowsEditsAndSurvivesADamagedCache(t *testing.T) {
	ix, root := searchProject(t, map[string]string{
		".shelf/skills/pdf-forms/SKILL.md": "---\ndescription: Fill and sign PDF forms\n---\nCall flattenWidget.",
		".shelf/skills/weekly/SKILL.md":    "---\ndescription: 撰写每周工作报告\n---\n",
		".shelf/skills/run-tests/SKILL.md": "---\ndescription: Run the tests and fix what fails\n---\n",
	})

	names := hitNames(t)
	assert.Equal(t, []string{"pdf-forms"}, names(ix.Search("widgets", 5)))
	assert.Equal(t, []string{"weekly"}, names(ix.Search("工作报告", 5)))
	assert.Equal(t, []string{"pdf-forms"}, names(ix.Suggest("fill in this PDF form")))
	requireQuiet(t, ix)

	testenv.WriteFiles(t, root, map[string]string{".shelf/skills/weekly/SKILL.md": "---\ndescription: Otters\n---\n"})
	assert.Equal(t, []string{"weekly"}, names(ix.Search("otter", 5)))
	testenv.WriteFiles(t, root, map[string]string{".agents/skills/zoo/otters/SKILL.md": "---\ndescription: Feed otters\n---\n"})
	require.NoError(t, os.RemoveAll(filepath.Join(root, ".shelf/skills/weekly")))
	assert.Equal(t, []string{"otters"}, names(ix.Search("otter", 5)))

	cached, err := filepath.Glob(filepath.Join(os.Getenv("SHELF_HOME"), "*", "search", "*"))
	require.NoError(t, err)
	require.Len(t, cached, 1)
	require.NoError(t, os.Truncate(cached[0], 60))
	assert.Equal(t, []string{"pdf-forms"}, names(ix.Search("widgets", 5)))
}

func searchData[T any](t *testing.T, file string) (rows []T) {
	data, err := os.ReadFile(filepath.Join(testenv.Data(t, "search"), file))
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		var row T
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}

func TestSearchFindsTheSkillsOfPublicTasks(t *testing.T) {
	files := map[string]string{}
	for _, s := range searchData[struct{ Folder, Description, Body string }](t, "corpus.jsonl") {
		files[".shelf/skills/"+s.Folder+"/SKILL.md"] = fmt.Sprintf("---\nname: %s\ndescription: %q\n---\n%s", s.Folder, s.Description, s.Body)
	}

	ix, _ := searchProject(t, files)
	tasks := searchData[struct {
		Task, Keywords string
		Relevant       []string
	}](t, "queries.jsonl")

	names, halves := hitNames(t), map[string][2]int{}
	for i, task := range tasks {
		byTask, byKeywords := names(ix.Search(task.Task, 5)), names(ix.Search(task.Keywords, 5))
		for measure, found := range map[string][]string{
			"task@1": byTask[:1], "task@5": byTask, "keywords@1": byKeywords[:1], "keywords@5": byKeywords, "suggested": names(ix.Suggest(task.Task)),
		} {
			if slices.ContainsFunc(found, func(name string) bool { return slices.Contains(task.Relevant, name) }) {
				count := halves[measure]
				count[i%2]++
				halves[measure] = count
			}
		}
	}

	t.Logf("of %d tasks, by halves: %v", len(tasks), halves)
	for measure, least := range map[string]float64{"task@1": 0.78, "task@5": 0.9, "keywords@1": 0.77, "keywords@5": 0.93, "suggested": 0.5} {
		assert.GreaterOrEqual(t, float64(halves[measure][0]+halves[measure][1])/float64(len(tasks)), least, measure)
	}

	requireQuiet(t, ix)
}
