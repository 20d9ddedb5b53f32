package rank_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shelf-skills/shelf/internal/base/rank"
)

func TestSearchMatchesWordsAsPeopleTypeThem(t *testing.T) {
	docs := []rank.Document{
		{Title: "dotnet", Summary: "Write C# services"},
		{Title: "cpp-build", Summary: "Compile with CMake"},
		{Title: "pods", Summary: "Debug Kubernetes clusters"},
		{Title: "charts", Summary: "绘制图表"},
		{Title: "java", Summary: "Tune the JVM"},
		{Title: "javascript", Summary: "Bundle modules"},
		{Title: "xlsx", Summary: "Edit spreadsheets"},
		{Title: "pdf", Summary: "Extract tables"},
		{Title: "invoice", Summary: "Bill customers"},
	}

	ix := rank.Build(docs)
	for query, want := range map[string][]string{
		"C#":              {"dotnet"},
		"csharp":          {"dotnet"},
		"c++17":           {"cpp-build"},
		"kube":            {"pods"},
		"图":               {"charts"},
		"表":               {"charts"},
		"java":            {"java", "javascript"},
		"Excel":           {"xlsx"},
		"see invoice.pdf": {"pdf", "invoice"},
		"excellent":       nil,
		"prose never completes kube into another word": nil,
	} {
		var got []string
		for _, m := range ix.Search(query) {
			got = append(got, docs[m.Doc].Title)
		}
		assert.Equal(t, want, got, query)
	}
}

func TestSeveralIndexesRankAsOne(t *testing.T) {
	docs := []rank.Document{
		{Title: "tides", Summary: "Predict tides"},
		{Title: "moon", Summary: "Phases", Body: "The moon moves the tides"},
		{Title: "harbour", Summary: "Moor at high tide"},
	}

	apart := rank.Search("moon tide", rank.Build(docs[:1]), nil, rank.Build(docs[1:]))
	assert.Len(t, apart, 3)
	assert.Equal(t, rank.Build(docs).Search("moon tide"), apart)
}
