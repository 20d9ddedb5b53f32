package audit

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOverlapsAreSkillsThatCompete(t *testing.T) {
	var skills []Skill
	for _, s := range [][2]string{
		{"tdd-workflow", "Use when writing new features or fixing bugs. Enforces test-driven development with unit and integration tests."},
		{"test-driven-development", "Use when implementing any feature or bugfix, before writing code"},
		{"api-design", "REST API patterns: resource naming, status codes, pagination and versioning."},
		{"api-design-principles", "Build intuitive REST and GraphQL APIs. Use when designing or reviewing an API."},
		{"search-flights", "Search flights between cities by date."},
		{"search-cities", "Search the cities of a state."},
		{"ebb", "Predict harbour tides from the moon."},
		{"flood", "Predicts harbour tides from the moon"},
		{"first", "TODO"},
		{"second", "TODO"},
	} {
		skills = append(skills, Skill{Name: s[0], description: s[1], AlwaysOn: 20})
	}

	var pairs [][]string
	for _, finding := range overlaps(skills) {
		pairs = append(pairs, finding.Skills)
	}
	assert.Equal(t, [][]string{{"tdd-workflow", "test-driven-development"}, {"api-design", "api-design-principles"}, {"ebb", "flood"}}, pairs)
}
