package distill

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/skill"
)

const (
	// bodyBudget leaves room under 1,500 tokens for headings and other tokenizers.
	bodyBudget     = 1300
	longestItem    = 250 // tokens; a longer item would crowd out several others
	maxDescription = 1000
	detailsFile    = "references/details.md"
	hashKey        = "shelf.conversation-hash"
)

// A section is a heading of the skill. They are written in this order.
type section int

const (
	rulesSection section = iota
	stepsSection
	pitfallsSection
	rejectedSection
	factsSection
	verificationSection
)

// An item is one entry of a list, as safe Markdown.
type item struct {
	section section
	text    string
	gist    string  // its command, else its words: what makes it news to a skill
	worth   float64 // against every other item
	// verbatim items have a command such as awk's $1, which an agent would
	// fill in on load. Only a file that is read later can hold them.
	verbatim bool
}

// Render writes a draft as the files of a skill with the given name.
func Render(ev *evidence.Evidence, draft Draft, name string) []skill.File {
	w := wordingFor(ev.Chinese)
	body, overflow := fit(w.items(ev, draft), bodyBudget, bodyBudget)
	title := capital(strings.ReplaceAll(name, "-", " "))
	document := frontmatter(ev, draft, name) + "\n# " + title + "\n" + w.lists(body)
	if len(overflow) == 0 {
		return []skill.File{{Path: skill.FileName, Data: []byte(disarm(document))}}
	}
	document += "\n" + fmt.Sprintf(w.more, detailsFile) + "\n"
	return []skill.File{
		{Path: skill.FileName, Data: []byte(disarm(document))},
		{Path: detailsFile, Data: []byte(disarm("# " + w.details + "\n" + w.lists(overflow)))},
	}
}

func frontmatter(ev *evidence.Evidence, draft Draft, name string) string {
	description := cmp.Or(oneLine(draft.Description), oneLine(compose(ev).Description))
	description = strings.NewReplacer("<", "", ">", "", "`", "", "---", "-").Replace(description) // listings are often XML
	conversation := path.Base(strings.ReplaceAll(ev.Conversation, `\`, "/"))
	conversation = strings.ReplaceAll(clip(oneLine(conversation), 200), "---", "-") // some readers end the frontmatter at any ---
	if !strings.Contains(name, "-") || name[0] <= '9' {                             // it could read as a number, a date or null
		name = strconv.Quote(name)
	}
	return fmt.Sprintf("---\nname: %s\ndescription: %q\nmetadata:\n  shelf.conversation: %q\n  %s: %q\n---\n",
		name, clip(description, maxDescription), conversation, hashKey, ev.Hash)
}

// items renders each entry of a draft. An entry is worth less the further down
// its list it is, so that no section crowds out the rest.
func (w wording) items(ev *evidence.Evidence, draft Draft) []item {
	var items []item
	add := func(in section, worth float64, line, words string, commands ...string) {
		line = strings.TrimSpace(strings.ReplaceAll(line, " \n```", "\n```"))
		if line == "" || slices.ContainsFunc(items, func(other item) bool { return other.section == in && other.text == line }) {
			return
		}
		gist := oneLine(cmp.Or(cmp.Or(commands...), words))
		items = append(items, item{in, line, gist, worth, slices.ContainsFunc(commands, changesOnLoad)})
	}
	falling := func(first float64, i int) float64 { return first / (1 + float64(i)/10) }
	for i, rule := range draft.Rules {
		add(rulesSection, falling(1.3, i), w.sentence(prose(rule.Text)), rule.Text)
	}
	weights := commandWeights(ev)
	for _, step := range draft.Steps {
		worth := 0.9 // words alone are cheap, and were chosen with care
		if len(step.Evidence) > 0 && step.Command != "" {
			worth = 0.4 + weights[step.Evidence[0]]*0.6
		}
		if changesOnLoad(step.Command) { // the procedure keeps its place
			add(stepsSection, worth, fmt.Sprintf(w.seeDetails, cmp.Or(unstopped(prose(step.Text)), w.run), detailsFile), step.Text)
		}
		add(stepsSection, worth, w.labelled(prose(step.Text), step.Command), step.Text, step.Command)
	}
	for i, pitfall := range draft.Pitfalls {
		add(pitfallsSection, falling(1, 2*i), w.pitfall(pitfall), pitfall.Text, pitfall.FixCommand, pitfall.Command)
	}
	for i, rejected := range draft.Rejected {
		line := w.sentence(w.avoid + w.colon + w.labelled(unstopped(prose(rejected.Approach)), rejected.Command))
		add(rejectedSection, falling(0.9, 2*i), line+" "+w.sentence(prose(rejected.Reason)), rejected.Approach, rejected.Command)
	}
	for i, fact := range draft.Facts {
		add(factsSection, falling(0.8, 2*i), w.sentence(prose(fact.Text)), fact.Text)
	}
	for i, step := range draft.Verification {
		add(verificationSection, falling(1.1, i), w.labelled(prose(step.Text), step.Command), step.Text, step.Command)
	}
	return items
}

func commandWeights(ev *evidence.Evidence) map[string]float64 {
	weights := map[string]float64{}
	for _, command := range ev.Commands {
		weights[command.ID] = command.Weight
	}
	for _, failure := range ev.Failures {
		weights[failure.ID] = failure.Weight
	}
	return weights
}

func (w wording) labelled(label, command string) string {
	if strings.TrimSpace(command) == "" {
		return label
	}
	written := code(command)
	switch {
	case strings.Contains(label, written):
		return label
	case label == "" && written[0] != '\n':
		return written
	}
	return cmp.Or(unstopped(label), w.run) + w.colon + written
}

func (w wording) pitfall(p Pitfall) string {
	line := w.sentence(prose(p.Text))
	if p.Command != "" && !strings.Contains(line, code(p.Command)) {
		line = w.labelled("", p.Command) + " → " + line
	}
	if p.Fix != "" {
		return line + " " + w.fix + w.colon + w.labelled(w.sentence(prose(p.Fix)), p.FixCommand)
	}
	if p.FixCommand != "" {
		return line + " " + w.labelled(w.instead, p.FixCommand)
	}
	return line
}

// fit keeps the items most worth their place, within a number of tokens and of
// items. Both results keep the order given.
func fit(items []item, tokens, count int) (kept, rest []item) {
	const marker = 3 // tokens
	ranked := slices.Clone(items)
	slices.SortStableFunc(ranked, func(a, b item) int { return cmp.Compare(b.worth, a.worth) })
	chosen := map[item]bool{}
	for _, it := range ranked {
		cost := index.Count(it.text) + marker + strings.Count(it.text, "\n")
		if !it.verbatim && cost <= min(tokens, longestItem) && len(chosen) < count {
			chosen[it] = true
			tokens -= cost
		}
	}
	for _, it := range items {
		if chosen[it] {
			kept = append(kept, it)
		} else {
			rest = append(rest, it)
		}
	}
	return kept, rest
}

func (w wording) lists(items []item) string {
	headings := []string{w.rules, w.steps, w.pitfalls, w.rejected, w.facts, w.verification}
	var b strings.Builder
	step := 0
	for i, it := range items {
		if i == 0 || it.section != items[i-1].section {
			b.WriteString("\n## " + headings[it.section] + "\n\n")
		}
		marker := "- "
		if it.section == stepsSection {
			step++
			marker = strconv.Itoa(step) + ". "
		}
		b.WriteString(it.listed(marker))
	}
	return b.String()
}

func (it item) listed(marker string) string {
	return marker + strings.ReplaceAll(it.text, "\n", "\n"+strings.Repeat(" ", len(marker))) + "\n"
}
