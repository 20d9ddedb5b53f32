package dream

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shelf-skills/shelf/internal/distill"
)

func TestAdviceReplacesOnlyTheSamePattern(t *testing.T) {
	seen := func(line int) []witness { return []witness{{thread: 0, line: line}, {thread: 1, line: line}} }
	skill := func(subject string, line int, commands ...string) finding {
		return finding{kind: KindProcedure, subject: subject, draft: &distill.Draft{}, witnesses: seen(line), commands: commands}
	}
	advice := Advice{findings: []finding{skill("advised", 1, "git fetch", "make lint", "git commit")}}
	found := []finding{
		skill("the same job, by other quotes", 2, "git fetch", "git merge", "git commit"),
		skill("another job", 3, "make docs", "make lint", "make upload"),
		{kind: KindProcedure, subject: "a memory with the same quotes", witnesses: seen(1), commands: []string{"make lint"}},
	}
	var kept []string
	for _, f := range advice.before(found) {
		kept = append(kept, f.subject)
	}
	assert.Equal(t, []string{"advised", "another job", "a memory with the same quotes"}, kept)
}
