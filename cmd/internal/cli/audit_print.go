package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/base/text"
)

func printAudit(p *page, r *audit.Report) {
	p.styled(bold, fmt.Sprintf("%d tokens are always in context", r.AlwaysOn))
	p.line(": %d for %s, %d for instruction files", r.IndexTokens, text.Count(len(r.Skills), "skill"), r.AlwaysOn-r.IndexTokens)
	p.line("%s", r.Counting())
	printSkillCosts(p, r)
	printUsage(p, r)
	var files [][]string
	for _, file := range r.Instructions {
		files = append(files, []string{file.Path, strconv.Itoa(file.Tokens), strings.Join(file.Agents, ", ")})
	}

	if len(files) > 0 {
		p.line("")
		p.table([]string{"FILE", ">ALWAYS", "READ BY"}, files)
	}

	for _, listing := range r.Agents {
		printListing(p, listing)
	}

	const shown = 10

	for i, finding := range r.Findings[:min(len(r.Findings), shown)] {
		if i == 0 {
			p.styled(bold, "\nWhat to do\n")
		}
		p.line("- %s. Saves %d tokens a %s.", text.Line(finding.Message), finding.Saves, finding.Per)
	}

	if more := len(r.Findings) - shown; more > 0 {
		p.line("and %d more; see all with --json or --html FILE", more)
	}
}

func printSkillCosts(p *page, r *audit.Report) {
	const shown, barWidth = 30, 16
	var rows [][]string
	for _, s := range r.Skills[:min(len(r.Skills), shown)] {
		scope, dearest := s.Scope, max(r.Skills[0].AlwaysOn, 1)
		if s.Shelved {
			scope = "shelved"
		}

		bar := strings.Repeat("█", (s.AlwaysOn*barWidth+dearest-1)/dearest)
		rows = append(rows, []string{clip(s.Name, 40), scope, strconv.Itoa(s.AlwaysOn), bar, strconv.Itoa(s.Tokens.Body), strconv.Itoa(s.Tokens.Resources)})
	}

	if len(rows) > 0 {
		p.line("")
		p.table([]string{"SKILL", "SCOPE", ">ALWAYS", "", ">ON USE", ">FILES"}, rows)
	}

	if more := len(r.Skills) - len(rows); more > 0 {
		p.line("and %d more; see all with --json or --html FILE", more)
	}
}

func printListing(p *page, listing audit.Agent) {
	p.styled(bold, "\n"+listing.Name)
	p.styled(plain, fmt.Sprintf(" lists %s in %d characters", text.Count(listing.Skills, "skill"), listing.Characters))
	if listing.Budget == 0 {
		p.line(", with no limit")
	} else if listing.ID == "claude-code" {
		p.line("; with its own skills, %d of %d", listing.Listing, listing.Budget)
	} else {
		p.line(" of %d", listing.Budget)
	}

	name := func(what string, names []string) {
		if len(names) > 0 {
			p.line("  %s: %s", what, text.Line(text.Some(names, 8)))
		}
	}

	if listing.ID != "codex" { // its note says it of all
		name("It drops "+text.Count(len(listing.Dropped), "description"), listing.Dropped)
	}

	name("Shadowed", listing.Shadowed)
	name("Rejected, or in a folder that it does not read", listing.Unseen)
	if listing.Note != "" {
		p.line("  %s.", listing.Note)
	}
}
