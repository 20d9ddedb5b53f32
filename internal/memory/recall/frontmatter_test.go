package recall

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANewBodyKeepsTheFrontmatter(t *testing.T) {
	const plain = "---\nname: a\ndescription: d\n---\n"
	const indented = "---\nname: a\ndescription: |\n  one\n  ---\n  two\nlicense: MIT\n---\n"
	const crlf = "\r\n---\r\nname: a\r\ndescription: d\r\n--- \r\n"

	for current, want := range map[string]string{
		plain + "Old\n":                           plain,
		plain[:len(plain)-1]:                      plain,
		"\n \n" + plain + "Old\n---\nMore":        "\n \n" + plain,
		"\uFEFF\n" + plain + "Old":                "\n" + plain,
		"<!-- MIT -->\n" + plain + "Old\n":        "<!-- MIT -->\n" + plain,
		indented + "Old\n":                        indented,
		crlf + "Old\r\n":                          crlf,
		"---\rname: a\rdescription: d\r---\rOld":  plain,
		"---\nname: a\ndescription: d\n\nOld\n":   "---\nname: a\ndescription: d\n\n",
		"No frontmatter\n\n---\n\nOld\n\n---\n\n": "",
	} {
		for _, body := range []string{"New\n", "---\n\nNew\n\n---\n"} {
			got, err := keepFrontmatter([]byte(current), []byte(body))
			require.NoError(t, err)
			assert.Equal(t, want+body, string(got), "%q", current)
		}
	}
}

func TestOnlyAWholeFrontmatterReplacesTheOldOne(t *testing.T) {
	const head = "---\nname: a\ndescription: d\n---\n"
	const whole = "\n---\nname: a\ndescription: e\n---\nNew\n"

	got, err := keepFrontmatter([]byte(head+"Old\n"), []byte(whole))
	require.NoError(t, err)
	assert.Equal(t, whole, string(got))

	got, err = keepFrontmatter([]byte(head+"Old\n"), []byte("Start a skill so:"+whole))
	require.NoError(t, err)
	assert.Equal(t, head+"Start a skill so:"+whole, string(got))

	_, err = keepFrontmatter([]byte(head+"Old\n"), []byte("---\nNote: new\n---\nNew\n"))
	assert.ErrorContains(t, err, "neither a name nor a description")
}
