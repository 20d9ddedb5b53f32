package dream

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStepsLeaveOutEverydayCommands(t *testing.T) {
	for _, script := range []string{"ls -l", "mkdir out", "git status", "git push", "git -C sub rebase", "make --help"} {
		assert.Equal(t, []string{"make"}, stepsOf(script+" && make"), script)
	}
	for _, script := range []string{"./test", "scripts/sort data", "git rebase branch"} {
		assert.Equal(t, []string{script}, stepsOf(script))
	}
}
