package shell

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCommands(t *testing.T) {
	for script, want := range map[string][][]string{
		`cd "my app" && make 2>&1 | tail -5; ls >out`: {{"cd", "my app"}, {"make"}, {"tail", "-5"}, {"ls"}},
		"export A='b c'\nENV=prod ./ship my\\ app":    {{"A=b c"}, {"ENV=prod"}, {"./ship", "my app"}},
		`git checkout "$(git config x)"`:              {{"git", "checkout", "$(git config x)"}, {"git", "config", "x"}},
		"cat > a.sh <<'END'\nrm -rf x\nEND\n# note":   {{"cat"}},
		"make \\\n  docs":                             {{"make", "docs"}},
		"ls -l\nGet-Item (a":                          {{"ls", "-l"}, {"Get-Item", "(a"}},
	} {
		var got [][]string
		for _, command := range Commands(script) {
			got = append(got, command.Words)
		}
		assert.Equal(t, want, got, script)
	}
}

func TestCommandsKnowTheirLineAndPipeline(t *testing.T) {
	commands := Commands("a\n\nb | c && d")

	assert.Equal(t, 3, commands[1].Line)
	assert.Equal(t, commands[1].Pipeline, commands[2].Pipeline)
	assert.NotEqual(t, commands[2].Pipeline, commands[3].Pipeline)
	assert.NotEqual(t, commands[0].Pipeline, commands[1].Pipeline)
}
