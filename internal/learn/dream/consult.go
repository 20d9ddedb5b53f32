package dream

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/agent/model"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Consultation sends the conversations to a writer: a model, or the user's own
// agent.
type Consultation struct {
	Options
	Sources []Source
	Window  int          // tokens, for one request and its answer together
	Notify  func(string) // is told of progress, and of what is left out
}

// A plan is the material, fitted to a window.
type plan struct {
	focus   string
	project string   // the project's memories, skills and instructions
	parts   []string // the conversations
	inParts bool     // they do not fit one request beside project

	findingsRoom, proposalsRoom int // tokens for material in either kind of request
}

// A finding is what the reader of one part noted, unchecked.
type finding struct {
	Text     string     `json:"text"`
	Evidence []citation `json:"evidence"`
}

func (c Consultation) plan(window int) (plan, error) {
	const longestAnswer, framing = 8000, 30

	known, err := readKnowledge(c.Root, c.Dirs)
	if err != nil {
		return plan{}, err
	}

	var p plan
	if c.Focus != "" {
		p.focus = "Keep to what is about: " + text.Line(c.Focus) + "\n\n"
	}

	room := window - min(window/4, longestAnswer) - framing - model.Estimate(purposePrompt+p.focus)
	p.findingsRoom = room - model.Estimate(findingsPrompt)
	p.proposalsRoom = room - model.Estimate(mergePrompt+proposalsPrompt)

	threads := threadsOf(c.Sources)
	project, leftOut := known.describe(threads, p.proposalsRoom/2)
	if len(leftOut) > 0 {
		c.Notify("the window has no room for " + text.Some(leftOut, 5) + "; raise --max-tokens to include them")
	}

	p.project = project
	p.proposalsRoom -= model.Estimate(project)

	sections := conversationSections(threads)
	p.parts = pack(sections, p.proposalsRoom)
	if len(p.parts) > 1 {
		p.parts = pack(sections, p.findingsRoom)
		p.inParts = true
	}
	return p, nil
}

func (p plan) whole() model.Request {
	return model.Request{
		System: purposePrompt + p.focus + proposalsPrompt,
		Prompt: p.project + "# Conversations\n" + p.parts[0],
		Schema: json.RawMessage(proposalsSchema),
	}
}

func (p plan) part(material string) model.Request {
	return model.Request{System: purposePrompt + p.focus + findingsPrompt, Prompt: material, Schema: json.RawMessage(findingsSchema)}
}

func (p plan) merge(findings string) model.Request {
	return model.Request{
		System: purposePrompt + p.focus + mergePrompt + proposalsPrompt,
		Prompt: p.project + "# Findings\n\n" + findings,
		Schema: json.RawMessage(proposalsSchema),
	}
}

// Request returns the prompt for the user's own agent. If the conversations exceed the
// window, it holds one request for each part and a last one that merges them.
func (c Consultation) Request() (string, error) {
	p, err := c.plan(c.Window)
	if err != nil {
		return "", err
	}

	render := func(r model.Request) string { return r.System + "\n" + r.Prompt }
	if !p.inParts {
		return render(p.whole()), nil
	}

	var all strings.Builder
	all.WriteString("Answer each part on its own, then the last step. Only the last answer goes to shelf dream --answer.\n")
	for i, part := range p.parts {
		fmt.Fprintf(&all, "\n===== Part %d of %d =====\n\n%s", i+1, len(p.parts), render(p.part(part)))
	}

	all.WriteString("\n===== Last step =====\n\n" + render(p.merge("(Put the answers to all the parts here.)\n")))
	return all.String(), nil
}

// Ask sends the conversations to a model and parses its answer. It sends nothing if
// there are too few conversations for any proposal to pass the checks.
func (c Consultation) Ask(ctx context.Context, writer model.Model) (*Answer, error) {
	if Independent(c.Sources) < minConversations {
		return &Answer{}, nil
	}

	var reply json.RawMessage
	err := model.Fit(c.Window, c.Notify, func(window int) error {
		p, err := c.plan(window)
		if err != nil {
			return err
		}

		request := p.whole()
		if p.inParts {
			findings, err := c.readParts(ctx, writer, p)
			if err != nil {
				return err
			}
			request = p.merge(findings)
		}

		request.Notify = c.Notify
		reply, err = writer.Ask(ctx, request)
		return err
	})

	if err != nil {
		return nil, err
	}
	return ParseAnswer(reply)
}

// readParts returns the findings of all parts, as text that fits one request. If they
// do not fit, the model reads the findings again in parts and merges similar ones.
func (c Consultation) readParts(ctx context.Context, writer model.Model, p plan) (string, error) {
	parts := p.parts
	for {
		findings, err := c.collectFindings(ctx, writer, p, parts)
		if err != nil {
			return "", err
		}

		// Put the best-supported findings first, in case some must be cut.
		slices.SortStableFunc(findings, func(a, b finding) int { return len(b.Evidence) - len(a.Evidence) })
		listed := []section{{items: findingItems(findings)}}
		fitted, next := pack(listed, p.proposalsRoom), pack(listed, p.findingsRoom)

		if len(fitted) > 1 && len(next) < len(parts) {
			c.Notify(fmt.Sprintf("condensing %d findings", len(findings)))
			parts = next
			continue
		}

		if len(fitted) > 1 {
			kept := strings.Count("\n"+fitted[0], "\n- ")
			c.Notify(fmt.Sprintf("the window holds only %d of %d findings; raise --max-tokens to include the rest", kept, len(findings)))
		}

		c.Notify("merging the findings")
		return fitted[0], nil
	}
}

// collectFindings asks the model for the findings of each part, several parts at a time.
func (c Consultation) collectFindings(ctx context.Context, writer model.Model, p plan, parts []string) ([]finding, error) {
	const atOnce = 4

	var mu sync.Mutex
	done := 0
	found := make([][]finding, len(parts))

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, part := range parts {
		group.Go(func() error {
			request := p.part(part)
			request.Notify = c.Notify
			reply, err := writer.Ask(ctx, request)
			if err != nil {
				return err
			}

			var answer struct {
				Findings []finding `json:"findings"`
			}
			if json.Unmarshal(reply, &answer) != nil || answer.Findings == nil {
				return fault.New(fault.InvalidAnswer, "the model's answer to part %d is not a list of findings", i+1).
					WithHint("try again, or use another model")
			}

			mu.Lock()
			defer mu.Unlock()
			found[i] = answer.Findings
			done++
			c.Notify(fmt.Sprintf("read %d of %d parts", done, len(parts)))
			return nil
		})
	}

	err := group.Wait()
	return slices.Concat(found...), err
}

func findingItems(findings []finding) []string {
	items := make([]string, len(findings))
	for i, f := range findings {
		items[i] = "- " + indent(f.Text) + "\n"
		for _, cited := range f.Evidence {
			items[i] += fmt.Sprintf("  Conversation %s [%d] %s\n", text.Line(cited.Conversation), cited.Line, text.Line(cited.Quote))
		}
	}
	return items
}
