package distill

// wording is what the renderer and the composer say themselves, in one language.
type wording struct {
	asked, said, failed, careful, seeDetails string

	rules, steps, pitfalls, rejected, facts, verification string
	learned, details, more                                string

	colon, stop, comma string
	run, fails, fix    string
	instead, avoid     string
	about, task        string

	holdsRules, holdsCommands, holdsPitfalls, holdsNotes, and        string
	forTask, forTopic, forAny, useLike, useSimilar, useFiles, useEnd string
}

func wordingFor(chinese bool) wording {
	if chinese {
		return wording{
			rules: "规则", steps: "步骤", pitfalls: "常见问题", rejected: "已否决的做法", facts: "已确认的事实", verification: "验证",
			learned: "实践补充", details: "更多细节", more: "以上内容不够时，再读 [%[1]s](%[1]s)。",
			colon: "：", stop: "。", comma: "、",
			run: "运行", fails: "报错：%s", fix: "解决办法",
			asked: "用户曾质疑：“%s”", said: "用户说：“%s”", failed: "执行失败", careful: "%s（可能丢失数据，先询问用户）", seeDetails: "%s：命令见 %s",
			instead: "改用", avoid: "不要采用",
			about: "%s（针对：%s）", task: "任务",
			holdsRules: "规则", holdsCommands: "可用命令", holdsPitfalls: "常见问题", holdsNotes: "要点", and: "和",
			forTask: "关于“%[2]s”的%[1]s。", forTopic: "关于“%[2]s”的%[1]s。",
			forAny:  "本项目的%s。",
			useLike: "当用户提出类似“%s”的请求", useSimilar: "当用户提出同类请求", useFiles: "，或修改 %s ", useEnd: "时使用。",
		}
	}
	return wording{
		rules: "Rules", steps: "Steps", pitfalls: "Pitfalls", rejected: "Rejected approaches", facts: "Facts", verification: "Verify",
		learned: "Learned in use", details: "Further detail", more: "If this is not enough, read [%[1]s](%[1]s).",
		colon: ": ", stop: ".", comma: ", ",
		run: "Run", fails: "Failed with %s", fix: "Fix",
		asked: `The user objected: "%s"`, said: `The user said: "%s"`, failed: "It failed", careful: "%s (this can lose work, so ask first)", seeDetails: "%s: the command is in %s",
		instead: "What worked", avoid: "Avoid",
		about: "%s (said of: %s)", task: "The task",
		holdsRules: "rules", holdsCommands: "working commands", holdsPitfalls: "known pitfalls", holdsNotes: "notes", and: " and ",
		forTask: "How to %[2]s, with this project's %[1]s. ", forTopic: "This project's %[1]s on %[2]s. ",
		forAny:  "This project's %s, from earlier work. ",
		useLike: "Use for requests like \"%s\"", useSimilar: "Use when asked for that or a similar job", useFiles: ", or when changing %s", useEnd: ".",
	}
}
