package distill

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/agent/model"
	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/skill"
)

const task = "Turn the conversation below into an Agent Skill: a folder of instructions that an AI agent loads when the same job comes up again.\n\n"

const replyFormat = "Reply with the skill's files and nothing else. Put each file's path in a heading, and its whole content in a fence of four backticks:\n\n" +
	"## SKILL.md\n````\n---\nname: …\ndescription: \"…\"\n---\n…\n````\n\n## evals/evals.json\n````\n…\n````\n"

// A brief is all that a writer is told.
type brief struct {
	guide    string
	existing string   // the project's skills that the conversation used
	parts    []string // of the conversation
	closing  string
}

// answerRoom is the share of a window that is kept free for the skill.
func answerRoom(window int) int {
	const most = 8000
	return min(window/5, most)
}

func (j *Job) brief(window int) (brief, error) {
	const minPartTokens = 300

	r, err := j.record()
	if err != nil {
		return brief{}, err
	}

	b := brief{guide: task + builtin.Guide, closing: j.optionsPrompt() + replyFormat}
	if b.existing, err = j.existingSkills(window / 4); err != nil {
		return brief{}, err
	}

	room := window - answerRoom(window) - model.Estimate(b.guide+b.existing+record.Legend+b.closing)
	b.parts = r.Parts(max(room, minPartTokens))
	if len(b.parts) > 1 { // each later part comes with the skill so far
		b.parts = r.Parts(max(room-answerRoom(window), minPartTokens))
	}
	return b, nil
}

// optionsPrompt tells the writer the focus and the name that were asked for.
func (j *Job) optionsPrompt() string {
	var optionsPrompt string
	if j.Focus != "" {
		optionsPrompt += fmt.Sprintf("The skill is to be about: %s\n", j.Focus)
	}

	name := j.Name
	if earlier, ok := j.earlierDraft(); ok && name == "" {
		name = earlier.Folder // so that the skill takes the draft's place
	}
	if name != "" {
		optionsPrompt += fmt.Sprintf("Name the skill %s.\n", name)
	}
	return optionsPrompt
}

// existingSkills shows each used skill's SKILL.md, and as many of its other files as there is room for.
func (j *Job) existingSkills(room int) (string, error) {
	if j.Name != "" {
		if _, isOwn := j.ownNamed(j.Name); !isOwn { // a new skill was asked for
			return "", nil
		}
	}

	var shown strings.Builder
	for _, used := range j.used() {
		bundle, err := skill.Load(used.dir)
		if err != nil {
			return "", err
		}

		fmt.Fprintf(&shown, "\n# The project's own skill %s\n\nThe conversation used it. If it is for the job at hand, reply with only its changed files, whole.\n", used.Folder)
		for _, file := range bundle.Files {
			content := secret.Redact(string(file.Data))
			cost := model.Estimate(content)
			if file.Path != bundle.Document && (cost > room || !utf8.Valid(file.Data)) {
				fmt.Fprintf(&shown, "\n## %s (not shown)\n", file.Path)
				continue
			}

			room -= cost
			fmt.Fprintf(&shown, "\n## %s\n%s", file.Path, fenced("", content))
		}
	}

	return shown.String(), nil
}

// part is the conversation, or one part of it, under its heading.
func (b brief) part(i int) string {
	heading := "The conversation"
	if len(b.parts) > 1 {
		heading += fmt.Sprintf(", part %d of %d", i+1, len(b.parts))
	}
	return "\n# " + heading + "\n\n" + record.Legend + "\n\n" + b.parts[i] + "@@@ end\n\n"
}

// Request returns the guide and the condensed conversation, as messages to
// paste into a chat. There is one, unless the window is too small. It pins the
// conversation, for the answer to be checked against.
func (j *Job) Request(window int) ([]string, error) {
	b, err := j.brief(window)
	if err != nil {
		return nil, err
	}

	if err := PinOf(j.project.Root(), j.dirs).set(j.conversation); err != nil {
		return nil, err
	}

	messages := make([]string, len(b.parts))
	for i := range messages {
		if i == 0 {
			messages[i] = b.guide + b.existing
		}

		messages[i] += b.part(i)

		if i == len(messages)-1 {
			messages[i] += "# Your reply\n\n" + b.closing
		} else {
			messages[i] += "More parts follow. For now, reply only with notes on what the skill must keep from this one.\n"
		}
	}

	return messages, nil
}
