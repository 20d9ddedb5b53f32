package memory

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

type staleSign struct {
	pattern *regexp.Regexp
	advice  string
}

var staleSignTable = sync.OnceValue(func() []staleSign {
	sign := func(pattern, advice string) staleSign { return staleSign{regexp.MustCompile(`(?i)` + pattern), advice} }
	return []staleSign{
		sign(`\b(?:PR|MR|pull request|merge request|issue) ?[#!]?\d+|/pull/\d+`, "a pull request or issue number goes stale"),
		sign("\\b(?:on|in|current|the) branch:? `?[\\w.]+[/-][\\w./-]+|(?:^|[\\s`])(?:feature|feat|fix|bugfix|hotfix)/\\w+-[\\w-]+", "a branch name goes stale"),
		sign(`\bcommit [0-9a-f]{7,40}\b`, "git already records commits"),
		sign(`\b(?:(?:currently|still) (?:working on|implementing|fixing|debugging)|(?:is|are|work) in progress|next steps? (?:is|are)|halfway through|step \d+ of \d+)\b|- \[[ x]\]`, "task progress belongs in shelf notes"),
		sign(`\b[\w/-]+\.[a-z]{1,4}(?:,? (?:at |on )?line \d+)|\b\w+/[\w/-]+\.[a-z]{1,4}:\d+`, "a line number goes stale, and can be read from the code"),
		sign(`\b(?:yesterday|tomorrow|(?:next|last|this) (?:week|month|sprint))\b`, "a relative date goes stale; write the date"),
	}
})

// staleSigns returns a warning for each phrase in s that will soon be out of date.
func staleSigns(s string) (warnings []string) {
	for _, sign := range staleSignTable() {
		if found := sign.pattern.FindString(s); found != "" {
			warnings = append(warnings, fmt.Sprintf("%q: %s", strings.Trim(found, " \t\n`"), sign.advice))
		}
	}
	return warnings
}
