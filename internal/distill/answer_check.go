package distill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/secret"
	"github.com/shelf-skills/shelf/internal/text"
)

// Dropped is something that [Check] took out of a draft.
type Dropped struct {
	Section string `json:"section"` // its key in the answer
	Kind    string `json:"kind"`
	Text    string `json:"text"` // the part at fault, on one line and without secrets
	Reason  string `json:"reason"`
}

func (d Dropped) String() string { return fmt.Sprintf("%s: %s: %s", d.Section, d.Reason, d.Text) }

func unknownCommand(command string) *Dropped {
	return &Dropped{Kind: "unknown_command", Text: command, Reason: "the conversation does not show this command"}
}

func refusedCommand(command string) *Dropped {
	return &Dropped{Kind: "refused_command", Text: command, Reason: "this command failed, was refused or was replaced"}
}

func unsupported(claim, reason string) *Dropped {
	return &Dropped{Kind: "no_evidence", Text: claim, Reason: reason}
}

func fromToolOutput(claim string) *Dropped {
	return &Dropped{Kind: "tool_output", Text: claim, Reason: "this rests on tool output alone"}
}

// A stance is what a text asks of its reader.
type stance int

const (
	directs   stance = iota // do this
	describes               // this is so; it may quote tool output
	warns                   // this goes wrong; it may also name a refused command
)

// A passage is one field of a draft.
type passage struct {
	text    *string
	stance  stance
	command bool
}

// Check returns the draft without the items that the evidence does not bear
// out, and without secrets. A name or description that fails comes back empty.
func Check(ev *evidence.Evidence, draft Draft) (Draft, []Dropped) {
	c := &checker{record: newRecord(ev)}
	step := func(s *Step) ([]string, []passage) {
		return s.Evidence, []passage{{&s.Command, directs, true}, {&s.Text, directs, false}}
	}
	note := func(stance stance) func(*Note) ([]string, []passage) {
		return func(n *Note) ([]string, []passage) { return n.Evidence, []passage{{&n.Text, stance, false}} }
	}
	if secret.Redact(draft.Name) != draft.Name {
		c.scrub("name", &draft.Name)
		draft.Name = ""
	}
	c.scrub("description", &draft.Description)
	if fault := cmp.Or(c.inProse(draft.Description, directs), c.inDescription(draft.Description)); fault != nil {
		c.report("description", fault)
		draft.Description = ""
	}
	draft.Steps = checkItems(c, "steps", draft.Steps, step)
	draft.Rules = checkItems(c, "rules", draft.Rules, note(directs))
	draft.Pitfalls = checkItems(c, "pitfalls", draft.Pitfalls, func(p *Pitfall) ([]string, []passage) {
		return p.Evidence, []passage{{&p.Command, warns, true}, {&p.FixCommand, directs, true}, {&p.Text, warns, false}, {&p.Fix, directs, false}}
	})
	draft.Rejected = checkItems(c, "rejected", draft.Rejected, func(r *Rejected) ([]string, []passage) {
		return r.Evidence, []passage{{&r.Command, warns, true}, {&r.Approach, warns, false}, {&r.Reason, warns, false}}
	})
	draft.Facts = checkItems(c, "facts", draft.Facts, note(describes))
	draft.Verification = checkItems(c, "verification", draft.Verification, step)
	return draft, c.dropped
}

type checker struct {
	*record
	dropped []Dropped
}

// checkItems drops a faulty item whole: half an instruction is a wrong one.
func checkItems[T any](c *checker, section string, items []T, open func(*T) ([]string, []passage)) []T {
	var kept []T
	for _, item := range items {
		ids, passages := open(&item)
		for _, p := range passages {
			c.scrub(section, p.text)
		}
		passages = slices.DeleteFunc(passages, func(p passage) bool { return *p.text == "" })
		if len(passages) == 0 {
			continue
		}
		if fault := c.inItem(ids, passages); fault != nil {
			c.report(section, fault)
		} else {
			kept = append(kept, item)
		}
	}
	return kept
}

func (c *checker) inItem(ids []string, passages []passage) *Dropped {
	for _, p := range passages {
		check := c.inProse
		if p.command {
			check = c.inCommand
		}
		if fault := check(*p.text, p.stance); fault != nil {
			return fault
		}
	}
	var cited []exhibit
	for _, id := range ids {
		if e, ok := c.byID[id]; ok {
			cited = append(cited, e)
		}
	}
	if len(cited) == 0 {
		return unsupported(*passages[len(passages)-1].text, "this cites no id from the evidence")
	}
	trusted := slices.ContainsFunc(cited, func(e exhibit) bool { return e.By != evidence.Tool })
	for _, p := range passages {
		if p.command {
			continue
		}
		if p.stance == directs && !trusted {
			return fromToolOutput(*p.text)
		}
		if fault := c.inClaim(*p.text, p.stance, cited); fault != nil {
			return fault
		}
	}
	return nil
}

func (c *checker) inCommand(command string, stance stance) *Dropped {
	switch {
	case c.worked.has(command):
		return nil
	case !c.ran.has(command):
		return unknownCommand(command)
	case stance != warns:
		return refusedCommand(command)
	}
	return nil
}

// scrub comes before every check, so that they see what a reader would.
func (c *checker) scrub(section string, field *string) {
	before := strings.Count(*field, "[REDACTED")
	*field = strings.TrimSpace(secret.Scrub(*field))
	if strings.Count(*field, "[REDACTED") > before {
		c.report(section, &Dropped{Kind: "secret", Text: *field, Reason: "a secret was removed"})
	}
}

func (c *checker) report(section string, fault *Dropped) {
	const longest = 160
	fault.Section, fault.Text = section, text.Line(fault.Text)
	if runes := []rune(fault.Text); len(runes) > longest {
		fault.Text = string(runes[:longest]) + "…"
	}
	c.dropped = append(c.dropped, *fault)
}
