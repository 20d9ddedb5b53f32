package contextcmd

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// auditRows is how many skills the table shows.
const auditRows = 30

func printAudit(p *app.Page, r *audit.Report) {
	printTotal(p, r)
	p.Line("%s", r.Counting())
	printSkillCosts(p, r)
	printUsage(p, r)
	var files [][]string
	for _, file := range r.Instructions {
		files = append(files, []string{file.Path, strconv.Itoa(file.Tokens), strings.Join(file.Agents, ", ")})
	}

	if len(files) > 0 {
		p.Line("")
		p.Table([]string{"FILE", ">ALWAYS", "READ BY"}, files)
	}

	for _, listing := range r.Agents {
		printListing(p, listing)
	}

	const shown = 10

	for i, finding := range r.Findings[:min(len(r.Findings), shown)] {
		if i == 0 {
			p.Styled(app.Bold, "\nWhat to do\n")
		}
		p.Line("- %s", strings.TrimSpace(text.Line(finding.Message)+". "+r.Saving(finding)))
	}

	if more := len(r.Findings) - shown; more > 0 {
		p.Line("and %d more; see all with --json or --html FILE", more)
	}
}

func printTotal(p *app.Page, r *audit.Report) {
	dearest := r.Dearest()
	skills := "skills"
	if dearest.ID != "" {
		skills = text.Count(dearest.Skills, "skill")
	}

	p.Styled(app.Bold, fmt.Sprintf("%d tokens are always in context", r.AlwaysOn))
	p.Line(" in %s: %d for %s, %d for instruction files", dearest.Name, dearest.SkillTokens, skills, r.AlwaysOn-dearest.SkillTokens)
}

func printSkillCosts(p *app.Page, r *audit.Report) {
	const barWidth = 16
	var rows [][]string
	for _, s := range r.Skills[:min(len(r.Skills), auditRows)] {
		scope, highest := s.Scope, max(r.Skills[0].AlwaysOn, 1)
		if s.Shelved {
			scope = "shelved"
		}

		bar := strings.Repeat("█", (s.AlwaysOn*barWidth+highest-1)/highest)
		rows = append(rows, []string{app.Clip(s.Name, 40), scope, strconv.Itoa(s.AlwaysOn), bar, strconv.Itoa(s.Sent), strconv.Itoa(s.Tokens.Body), strconv.Itoa(s.Tokens.Resources)})
	}

	if len(rows) > 0 {
		p.Line("")
		p.Table([]string{"SKILL", "SCOPE", ">LINE", "", ">SENT", ">ON USE", ">FILES"}, rows)
	}

	if more := len(r.Skills) - len(rows); more > 0 {
		p.Line("and %d more; see all with --json or --html FILE", more)
	}
}

func printListing(p *app.Page, listing audit.Agent) {
	p.Styled(app.Bold, "\n"+listing.Name)
	p.Styled(app.Plain, fmt.Sprintf(" lists %s in %d characters", text.Count(listing.Skills, "skill"), listing.Characters))
	if listing.Budget == 0 {
		p.Line(", with no limit")
	} else if listing.OwnSkills {
		p.Line("; with its own skills, %d of %d", listing.Listing, listing.Budget)
	} else {
		p.Line(" of %d", listing.Budget)
	}

	p.Line("  About %d tokens a request, and %d for instruction files.", listing.SkillTokens, listing.AlwaysOn-listing.SkillTokens)

	name := func(what string, names []string) {
		if len(names) > 0 {
			p.Line("  %s: %s", what, text.Line(text.Some(names, 8)))
		}
	}

	if !listing.NamesOnly { // otherwise its note says that it drops them all
		name("It drops "+text.Count(len(listing.Dropped), "description"), listing.Dropped)
	}

	name("Shadowed", listing.Shadowed)
	name("Rejected, or in a folder that it does not read", listing.Unseen)
	if listing.Note != "" {
		p.Line("  %s.", listing.Note)
	}
}
