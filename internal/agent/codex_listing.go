package agent

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// Codex's limits, as of version 0.177.3.
const (
	codexBytesPerToken = 4
	codexOwnSkills     = 50 // tokens of the listing that its own skills take
	codexNameLength    = 64

	// The bytes of the text around the listing, with and without a table of folders.
	codexTableIntro = 296
	codexPlainIntro = 437
)

// codexListing sends names and paths only: the project's skills by name, then
// the user's, each one that still fits in 2% of the window.
func codexListing(found []Skill, session Session) ListingResult {
	skills := slices.DeleteFunc(slices.Clone(found), codexRejects)
	slices.SortFunc(skills, codexOrder)

	var result ListingResult
	var offered []Skill
	for _, s := range skills {
		if codexOffers(s) {
			offered = append(offered, s)
		} else {
			result.Accepted = append(result.Accepted, s)
		}
	}

	budget := session.Window * 2 / 100
	used := codexOwnSkills + codexTableTokens(offered, session)
	for _, s := range offered {
		path := filepath.ToSlash(strings.TrimPrefix(s.Path, s.Root))
		line := fmt.Sprintf("- %s: (file: r1%s)\n", codexName(s), path)
		tokens := codexTokens(len(line))
		if used+tokens > budget {
			continue
		}

		used += tokens
		result.Skills++
		result.Characters += utf8.RuneCountInString(line)
		result.Lines = append(result.Lines, Line{s, line})
		result.Dropped = append(result.Dropped, s.Folder)
		result.Accepted = append(result.Accepted, s)
	}

	result.Used, result.Budget = used*codexBytesPerToken, budget*codexBytesPerToken
	if result.Skills > 0 {
		result.Note = "By default it sends no descriptions; shelf setup codex adds a pointer to AGENTS.md"
	}
	if omitted := len(offered) - result.Skills; omitted > 0 {
		result.Note = fmt.Sprintf("It has no room for %d of the names. %s", omitted, result.Note)
	}
	return result
}

func codexName(s Skill) string {
	return strings.Join(strings.Fields(cmp.Or(s.Name, s.Folder)), " ")
}

func codexRejects(s Skill) bool {
	longName := utf8.RuneCountInString(codexName(s)) > codexNameLength
	return s.invalid() || s.BOM || s.LinkedFile || longName
}

func codexOrder(a, b Skill) int {
	switch {
	case a.User == b.User:
		return cmp.Or(cmp.Compare(codexName(a), codexName(b)), cmp.Compare(a.Path, b.Path))
	case a.User:
		return 1
	}
	return -1
}

// codexOffers reports whether the skill's agents/openai.yaml, if it has one
// that can be read, lets the model choose the skill.
func codexOffers(s Skill) bool {
	data, err := fsx.ReadFile(filepath.Join(filepath.Dir(s.Path), "agents", "openai.yaml"), 64<<10)
	if err != nil {
		return true
	}

	var settings struct {
		Policy struct {
			Implicit *bool `yaml:"allow_implicit_invocation"`
		}
	}
	if err := yaml.Unmarshal(data, &settings); err != nil {
		return true
	}
	return settings.Policy.Implicit == nil || *settings.Policy.Implicit
}

// codexTableTokens is what Codex takes from the budget for its table of skill
// folders: only as much as the table makes the text around the listing longer.
func codexTableTokens(skills []Skill, session Session) int {
	roots := map[string]bool{codex().InHome(session.Home, ".codex/skills/.system"): true}
	for _, s := range skills {
		roots[s.Root] = true
	}

	size := codexTableIntro
	for root := range roots {
		size += len("- `r1` = ``\n") + len(root)
	}
	return max(0, codexTokens(size)-codexTokens(codexPlainIntro))
}

func codexTokens(bytes int) int {
	return (bytes + codexBytesPerToken - 1) / codexBytesPerToken
}
