// Package distill turns the evidence of a conversation into a skill.
//
// A [Draft] is worded by compose, which needs no model, by a model through
// [Ask], or by the user's agent from [Request]. Every draft then goes through
// [Check], and one renderer. What comes out is a valid skill, holds no secret
// and runs nothing on load. No skill is ever overwritten.
package distill

// A Draft is a skill before it is rendered. All its text is plain, one
// paragraph a field, with `code` as the only markup. Each list has the most
// valuable item first, except Steps, which are in the order of the job.
type Draft struct {
	Name         string     `json:"name"`
	Description  string     `json:"description"` // what it does, and when to use it
	Steps        []Step     `json:"steps"`
	Rules        []Note     `json:"rules"`
	Pitfalls     []Pitfall  `json:"pitfalls"`
	Rejected     []Rejected `json:"rejected"`
	Facts        []Note     `json:"facts"`
	Verification []Step     `json:"verification"`
}

// A Step is something to do.
type Step struct {
	Text     string   `json:"text"`
	Command  string   `json:"command,omitempty"`
	Evidence []string `json:"evidence"` // the IDs of what it rests on
}

// A Note is a rule or a fact.
type Note struct {
	Text     string   `json:"text"`
	Evidence []string `json:"evidence"`
}

// A Pitfall is what went wrong, and the way round it.
type Pitfall struct {
	Text       string   `json:"text"`
	Command    string   `json:"command,omitempty"` // the one that goes wrong
	Fix        string   `json:"fix,omitempty"`
	FixCommand string   `json:"fix_command,omitempty"`
	Evidence   []string `json:"evidence"`
}

// Rejected is an approach not to take.
type Rejected struct {
	Approach string   `json:"approach"`
	Command  string   `json:"command,omitempty"`
	Reason   string   `json:"reason"`
	Evidence []string `json:"evidence"`
}

// Empty reports whether the draft has nothing to say.
func (d Draft) Empty() bool {
	return len(d.Steps)+len(d.Rules)+len(d.Pitfalls)+len(d.Rejected)+len(d.Facts)+len(d.Verification) == 0
}
