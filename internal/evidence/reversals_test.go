package evidence

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARetractedRuleGivesWay(t *testing.T) {
	for _, test := range []struct {
		first, second string
		want          []string
	}{
		{"Always keep logs for 30 days.", "Actually, scratch that, legal wants 90 days.", []string{"legal wants 90 days."}},
		{"Always print prices in dollars. Never round them.", "Sorry, I meant euros, not dollars.", []string{"Never round them.", "I meant euros, not dollars."}},
		{"Always use yarn.", "I was wrong about yarn. Use pnpm from now on.", []string{"I was wrong about yarn.", "Use pnpm from now on."}},
		{"以后都用横版打印。", "算了，还是竖版打印吧。", []string{"还是竖版打印吧。"}},

		// These take nothing back.
		{"Always sign the tag.", "Don't forget that the tag needs a date.", []string{"Always sign the tag.", "Don't forget that the tag needs a date."}},
		{"以后运费都单独列出。", "你重复计算了运费。", []string{"以后运费都单独列出。"}},
		{"Always use yarn.", "I meant yarn for the scripts as well.", []string{"Always use yarn.", "I meant yarn for the scripts as well."}},
		{"Never print dollars.", "I meant euros, not dollars.", []string{"Never print dollars.", "I meant euros, not dollars."}},
		{"Always sign the tag.", "On second thought, skip the tag for now.", []string{"Always sign the tag."}},
		{"Always sign the tag.", "Scratch that, make the footer blue.", []string{"Always sign the tag.", "make the footer blue."}},
	} {
		e := extract(user("Release the shop"), agent("Done."), user(test.first), agent("Done."), user(test.second))
		assert.Equal(t, test.want, rulesOf(e), test.second)
	}
}

func TestOnlyANamedRuleIsRetractedFromFurtherBack(t *testing.T) {
	after := func(message string) []string {
		return rulesOf(extract(user("Always build with yarn."), agent("Done."), user("Add a page about the build"), agent("Done."), user(message)))
	}
	assert.Contains(t, after("Scratch that, leave the build page out."), "Always build with yarn.")
	assert.NotContains(t, after("I was wrong about yarn, it is too slow."), "Always build with yarn.")
}

func TestACorrectedCommandIsNoStep(t *testing.T) {
	const first, second = "cwebp -q 95 logo.png", "cwebp -q 70 logo.png"
	for _, objection := range []string{"No, don't use 95, use 70.", "No, 95 makes it too big.", "Actually, 70 is enough.", "不对，质量改成 70"} {
		e := extract(user("Shrink the logo"), works("make assets"), works(first), user(objection), works(second))
		assert.Equal(t, []string{"make assets", second}, commandsOf(e), objection)
		require.Len(t, e.Rejected, 1, objection)
		assert.Equal(t, first, e.Rejected[0].Command)
	}
	for _, request := range []string{"Now make one at 70.", "Wait, also make one at 70.", "No, the footer is still red."} {
		e := extract(user("Shrink the logo"), works(first), user(request), works(second))
		assert.Equal(t, []string{first, second}, commandsOf(e), request)
	}
}

func TestASubcommandCanBeRuledOut(t *testing.T) {
	e := extract(user("Reset the cart"), works("redis-cli flushall"), user("Oh no, you should not have run flushall, that ended every session."), works("redis-cli del cart"))
	assert.Equal(t, []string{"redis-cli del cart"}, commandsOf(e))

	e = extract(user("Release the shop"), works("git checkout main"), user("Now add the page"), agent("Done."), user("Call the function start, not main."))
	assert.Equal(t, []string{"git checkout main"}, commandsOf(e))
}
