package distill

import (
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/agent/record"
)

// wording is what a draft says itself, in the user's language.
type wording struct {
	description, introduction string

	turnsHeading, request, turn, question, turnsElsewhere string

	filesHeading, filesLead, savedAs, changedSince, changed, filesElsewhere string

	commandsHeading, commandsLead, afterTurn, unconfirmed, commandsElsewhere string

	exampleHeading, exampleLead, exampleElsewhere string
}

var english = wording{
	description: "Repeats a job that was done before, the way the user wanted it. Use when asked for the same job or one like it. The job: %s",
	introduction: "This is the record of a job done once. Do the same job for the present request, with its input in place of that day's data, names and dates. " +
		"Get it right the first time: apply every lasting correction below without being told again. " +
		"Later instructions override earlier ones, and the present request overrides them all. " +
		"What was asked for only that day is history, not a step to repeat.",

	turnsHeading:   "What the user said, in order",
	request:        "The request:",
	turn:           "Message %d:",
	question:       "Before message %d, the agent had said:",
	turnsElsewhere: "Some messages did not fit here. Before you start, read them all in [%[1]s](%[1]s).",

	filesHeading:   "Files",
	filesLead:      "The job made these files. Reuse a template or a script as it is, and take the others as examples.",
	savedAs:        "- `%s`, which was saved as `%s`",
	changedSince:   " (a later command may have changed it)",
	changed:        "It also changed: %s",
	filesElsewhere: "The whole list is in [%[1]s](%[1]s).",

	commandsHeading:   "Commands that worked",
	commandsLead:      "Run only those that the present job needs, with today's values. One that the user objected to afterwards is not to be repeated.",
	afterTurn:         "# after message %d",
	unconfirmed:       "# the conversation does not show how this ended",
	commandsElsewhere: "The whole list is in [%[1]s](%[1]s).",

	exampleHeading:   "The final result, as an example",
	exampleLead:      "Follow its form, not its content.",
	exampleElsewhere: "Before you start, read the whole of it in [%[1]s](%[1]s).",
}

var chinese = wording{
	description: "按用户的要求重做一项以前做过的任务。用户提出同样或类似的任务时使用。任务：%s",
	introduction: "这是一项任务做过一次的记录。请针对当前请求做同样的任务，用当前的输入替换当时的数据、名称和日期。" +
		"一次做对：下面每条长期有效的修改意见都要直接照做，不要等用户再说。" +
		"后面的指示优先于前面的指示，当前请求优先于所有记录。只针对当时的要求不必重复。",

	turnsHeading:   "用户说过的话（按顺序）",
	request:        "最初的请求：",
	turn:           "第 %d 条消息：",
	question:       "第 %d 条消息之前，助手说：",
	turnsElsewhere: "部分消息放不下。开始之前，请先读完 [%[1]s](%[1]s)。",

	filesHeading:   "文件",
	filesLead:      "这些文件是当时生成的。模板和脚本照原样使用，其余的作为示例。",
	savedAs:        "- `%s`，当时保存为 `%s`",
	changedSince:   "（之后的命令可能改动过它）",
	changed:        "另外修改过：%s",
	filesElsewhere: "完整列表见 [%[1]s](%[1]s)。",

	commandsHeading:   "成功运行过的命令",
	commandsLead:      "只运行当前任务需要的命令，并换成当前的值。用户后来反对过的命令不要再用。",
	afterTurn:         "# 第 %d 条消息之后",
	unconfirmed:       "# 对话中看不到这条命令的结果",
	commandsElsewhere: "完整列表见 [%[1]s](%[1]s)。",

	exampleHeading:   "最终结果（示例）",
	exampleLead:      "沿用它的形式，不要沿用它的内容。",
	exampleElsewhere: "开始之前，请先读完 [%[1]s](%[1]s)。",
}

// wordingFor is Chinese where most of the user's turns have Chinese characters and no Japanese ones.
func wordingFor(r *record.Record) wording {
	inChinese := 0
	for _, entry := range r.Entries {
		if entry.Kind == record.User && hasHan(entry.Text) && !hasKana(entry.Text) {
			inChinese++
		}
	}

	if 2*inChinese > r.Exchanges() {
		return chinese
	}
	return english
}

func hasKana(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return unicode.In(r, unicode.Hiragana, unicode.Katakana) })
}
