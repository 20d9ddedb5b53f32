package audit

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/shelf-skills/shelf/skill"
)

const (
	claudeBuiltIn     = 6316 // columns that its own skills always take, in 2.1.358
	claudeDescription = 1536
)

// claudeListing keeps every name, then each whole description that still fits.
// The budget is in terminal columns, so a Chinese character counts twice.
func (r *run) claudeListing(a *Agent, found []sighting) []sighting {
	settings := readClaudeSettings(r.Root, r.Home)
	a.Budget, a.Listing = claudeBudget(r.Options.Window, settings), claudeBuiltIn
	for _, plugin := range r.plugins {
		found = append(found, sighting{Skill: plugin.Head, folder: plugin.Name})
	}

	var described []sighting
	taken := map[string]bool{}
	for _, s := range found {
		if taken[s.folder] {
			a.Shadowed = append(a.Shadowed, s.folder)
			a.Note = "A user-level skill wins over the project's of the same name"
			continue
		}

		taken[s.folder] = true
		override := settings.Overrides[s.folder]
		if s.Hidden || override == "off" || override == "user-invocable-only" {
			continue
		}

		line := "- " + s.folder
		if s.Name != "" && s.Name != s.folder && s.path != "" {
			line += " (" + claudeEscape(s.Name) + ")"
		}

		a.Skills++
		a.Characters, a.Listing = a.Characters+utf8.RuneCountInString(line)+1, a.Listing+claudeColumns(line)+1
		if override != "name-only" {
			described = append(described, s)
		}
	}

	for _, s := range described {
		description := claudeEntry(s.Skill, cmp.Or(settings.MaxDescription, claudeDescription))
		if columns := claudeColumns(description); a.Listing+columns <= a.Budget {
			a.Characters, a.Listing = a.Characters+utf8.RuneCountInString(description), a.Listing+columns
		} else {
			a.Dropped = append(a.Dropped, s.folder)
		}
	}
	return found
}

func claudeBudget(window int, settings claudeSettings) int {
	if n, _ := strconv.Atoi(os.Getenv("SLASH_COMMAND_TOOL_CHAR_BUDGET")); n > 0 {
		return n
	}

	const usualFraction = 0.01
	return int(float64(max(8000, window/100*3)) * cmp.Or(settings.BudgetFraction, usualFraction) / usualFraction)
}

func claudeEntry(s *skill.Skill, limit int) string {
	description := cmp.Or(s.Description, s.Lead)
	if s.WhenToUse != "" {
		description += " - " + s.WhenToUse
	}
	if letters := []rune(description); limit > 0 && len(letters) > limit {
		description = string(letters[:limit-1]) + "…"
	}
	return ": " + claudeEscape(description)
}

func claudeEscape(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(s, "<", "&lt;"), ">", "&gt;"), "\n", " ")
}

// claudeOrder is a sort key: case is ignored, and "_" comes before "-".
func claudeOrder(folder string) string {
	return strings.ReplaceAll(strings.ToLower(folder), "_", "!")
}

func claudeColumns(line string) (columns int) {
	for _, r := range line {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Cf, unicode.Cc): // take no room
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
