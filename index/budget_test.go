package index

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestListingStaysWithinAnyBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"Reads tides. ", "查询潮汐。", "e.g. ", "1.2 ", "<b>", "\n", "Why? ", "🌊"}
	for range 200 {
		skills := make([]Entry, random.IntN(12))
		for i := range skills {
			skills[i].Name = fmt.Sprint("skill-", i)
			for range random.IntN(9) {
				skills[i].Description += pieces[random.IntN(len(pieces))]
			}
		}

		for _, format := range []Format{Text, XML} {
			budget := 1 + random.IntN(250)
			require.LessOrEqual(t, Count(Listing(skills, ListingOptions{Format: format, Budget: budget})), budget)
			require.Equal(t, Listing(skills, ListingOptions{Format: format}), Listing(skills, ListingOptions{Format: format, Budget: 1e6}))
		}
	}
}

func TestBudgetCutsAtSentenceEnds(t *testing.T) {
	skills := []Entry{
		{Name: "a", Description: "Reads v1.2 files, e.g. St. Ives. Also writes them."},
		{Name: "b", Description: "查询潮汐。也可以画图。"},
	}

	for _, want := range []string{"- a: Reads v1.2 files, e.g. St. Ives.\n- b: 查询潮汐。\n", "- a\n- b\n"} {
		assert.Equal(t, want, Listing(skills, ListingOptions{Budget: Count(want)}))
	}
	assert.Contains(t, Listing(make([]Entry, 100), ListingOptions{Budget: 30}), "shelf search")
}
