package notes

import (
	"slices"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// A Section is one part of a note.
type Section string

// The sections, in the order of a new note.
const (
	Goal     Section = "goal"
	Criteria Section = "criteria"
	Todo     Section = "todo"
	Doing    Section = "doing"
	Done     Section = "done"
	Blocked  Section = "blocked"
	Facts    Section = "facts"
	Rejected Section = "rejected"
)

type sectionNames struct {
	section          Section
	english, chinese string
	others           string // folded, between bars
}

var sections = []sectionNames{
	{Goal, "Goal", "目标", "|objective|aim|purpose|task|taskgoal|任务目标|总目标|目的|任务|目標|任務目標|"},
	{Criteria, "Done criteria", "完成标准", "|donewhen|definitionofdone|acceptance|acceptancecriteria|successcriteria|completioncriteria|验收标准|完成条件|验收条件|成功标准|完成標準|驗收標準|"},
	{Todo, "To do", "待办", "|todolist|next|nextstep|upnext|plan|step|tasks|checklist|backlog|remaining|pending|待办事项|待办清单|待做|待完成|未完成|下一步|计划|步骤|待辦|待辦事項|"},
	{Doing, "In progress", "进行中", "|now|current|currentstep|currenttask|wip|workingon|正在进行|正在做|当前|当前步骤|当前任务|進行中|"},
	{Done, "Done", "已完成", "|completed|complete|finished|完成|已完成事项|已做|"},
	{Blocked, "Blocked", "阻塞", "|block|blocker|stuck|waiting|waitingon|onhold|受阻|被阻塞|已阻塞|阻塞项|阻塞中|卡住|卡点|"},
	{Facts, "Confirmed facts", "已确认的事实", "|fact|confirmed|finding|keyfact|knownfact|verifiedfact|已确认事实|已确认|确认的事实|关键事实|事实|发现|已確認的事實|"},
	{Rejected, "Rejected approaches", "已否决的方案", "|reject|rejectedapproach|deadend|ruledout|failedapproaches|whatdidntwork|已否决方案|已否决|否决的方案|被否决的方案|否决方案|已排除的方案|已排除方案|已排除|放弃的方案|已放弃的方案|已否決的方案|"},
}

// ParseSection reads a section's name, or any heading that stands for it.
func ParseSection(name string) (Section, error) {
	if section := sectionOf(name); section != "" {
		return section, nil
	}
	return "", fault.Usage("a note has no section %q", name).
		WithHint("use goal, criteria, todo, doing, done, blocked, facts or rejected")
}

// sectionOf ignores a heading's numbering and emoji, and what follows a colon,
// bracket or slash.
func sectionOf(heading string) Section {
	if _, after, numbered := strings.Cut(heading, "、"); numbered && len(heading)-len(after) <= len("十一、") {
		heading = after
	}

	heading = strings.TrimLeftFunc(heading, func(r rune) bool { return !unicode.IsLetter(r) })
	if i := strings.IndexAny(heading, ":：(（/|—"); i >= 0 {
		heading = heading[:i]
	}

	word := letters(heading)
	if word == "" {
		return ""
	}

	for _, names := range sections {
		for _, form := range []string{word, strings.TrimSuffix(word, "s")} {
			if form == string(names.section) || form == letters(names.english) || form == names.chinese ||
				strings.Contains(names.others, "|"+form+"|") {
				return names.section
			}
		}
	}
	return ""
}

func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

func (s Section) order() int {
	return slices.IndexFunc(sections, func(names sectionNames) bool { return names.section == s })
}

func (s Section) heading(chinese bool) string {
	if chinese {
		return sections[s.order()].chinese
	}
	return sections[s.order()].english
}

func hasChinese(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

// Title is the section's heading in English.
func (s Section) Title() string { return s.heading(false) }
