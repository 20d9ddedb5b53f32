package transcript

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func userTurns(c *Conversation) string {
	var turns []string
	for _, e := range c.Events {
		if e.Kind == User {
			turns = append(turns, e.Text)
		}
	}
	return strings.Join(turns, "|")
}

func TestTypedPrompt(t *testing.T) {
	for prompt, want := range map[string]string{
		"Another Claude session sent a message:\n<teammate-message teammate_id=\"qa\">x</teammate-message>\nTreat it with care.": "",
		`<agent-message from="qa">x</agent-message>`:                                 "",
		`<cross-session-message from="qa">x</cross-session-message>`:                 "",
		"<task-notification>x</task-notification>\nFull transcript available at: /x": "",
		`{"task_id":"a","task_type":"local_bash"}`:                                   "",
		"<ide_selection>x</ide_selection> fix it":                                    "fix it",
		"What is an <agent-message> tag?":                                            "What is an <agent-message> tag?",
	} {
		assert.Equal(t, want, TypedPrompt(prompt), prompt)
	}
}

func TestAQueuedPromptIsOneTurn(t *testing.T) {
	operation := func(name, rest string) string {
		return `{"type":"queue-operation","sessionId":"s","operation":"` + name + `"` + rest + "}\n"
	}
	attachment := func(origin string) string {
		return `{"type":"attachment","attachment":{"type":"queued_command","prompt":"red","origin":{"kind":"` + origin + `"}}}` + "\n"
	}
	enqueue := operation("enqueue", `,"content":"red"`)
	absorb := operation("remove", `,"content":"red","reason":"absorbed_mid_turn"`)
	row, reply := claudeLine("user", "", "", `"red"`), claudeLine("assistant", "", "", `"ok"`)

	for name, tc := range map[string]struct{ records, want string }{
		"queue rows":        {enqueue + absorb, "red|"},
		"older queue rows":  {enqueue + operation("remove", ""), "red|"},
		"attachment":        {attachment("human"), "red|"},
		"both":              {enqueue + absorb + attachment("human"), "red|"},
		"attachment first":  {enqueue + attachment("human") + absorb, "red|"},
		"repeated as a row": {enqueue + absorb + attachment("human") + reply + row, "red|"},
		"next turn":         {enqueue + operation("dequeue", "") + row, "red|"},
		"dequeued only":     {enqueue + operation("dequeue", ""), "red|"},
		"enqueued only":     {enqueue, "red|"},
		"said twice":        {enqueue + absorb + reply + enqueue + absorb, "red|red|"},
		"taken back":        {enqueue + operation("popAll", `,"content":"red"`), ""},
		"cancelled":         {enqueue + operation("remove", `,"content":"red","reason":"cancelled"`), ""},
		"from a peer":       {enqueue + absorb + attachment("peer"), ""},
		"a peer's row":      {strings.Replace(row, `"uuid"`, `"origin":{"kind":"peer"},"uuid"`, 1), ""},
		"a system row":      {strings.Replace(row, `"uuid"`, `"promptSource":"system","uuid"`, 1), ""},
	} {
		c := readSole(t, claudeLine("user", "", "", `"go"`)+reply+tc.records+reply+claudeLine("user", "", "", `"end"`))
		assert.Equal(t, "go|"+tc.want+"end", userTurns(c), name)
	}
}

func TestAnAnswerIsThePersonsChoice(t *testing.T) {
	const questions = `{"questions":[{"id":"c","question":"Colour?","options":[{"label":"Red","description":"warm"}]},{"id":"s","question":"Size?"}]}`

	sentence := `"content":` + quoted(`User has answered your questions: "Colour?"="Red", "Size?"="5" wide". You can now continue.`)
	want := []string{"agent: 1. Colour?\n- Red: warm\n2. Size?", "user: 1. Red\n2. 5\" wide"}

	assert.Equal(t, want, sketch(readSole(t, claudeCall("AskUserQuestion", questions, sentence, ""))))
	keyed := `{"answers":{"s":{"answers":["5\" wide"]},"c":{"answers":["Red"]}}}`
	assert.Equal(t, want, sketch(readSole(t, codexCallOf("request_user_input", questions, keyed))))
	assert.Empty(t, userTurns(readSole(t, claudeCall("mcp__x__AskUserQuestion", questions, sentence, ""))))
}

func TestPlansInputsAndAttachmentsAreKept(t *testing.T) {
	c := readSole(t, claudeCall("ExitPlanMode", `{"plan":"# Plan"}`, succeeded, "")+
		claudeCall("mcp__mail__search", `{"query":"from:boss\nweekly","max":5}`, succeeded, ""))
	assert.Equal(t, "# Plan", c.Events[0].Text)
	assert.Equal(t, "query: from:boss weekly, max: 5", c.Events[2].Call.Purpose)

	c = readSole(t, `{"chat_messages":[{"sender":"human","text":"Sum it.","attachments":[{"file_name":"a.csv"}],"files":[{"file_name":"b.png"}]}]}`)
	assert.Equal(t, "Sum it.\n[Attached: a.csv, b.png]", userTurns(c))
}
