package page

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func renderForTest(source string) string {
	return string(Markdown(source, func(relative string) string { return "/files/" + relative }))
}

func TestMarkdownRunsLoadsAndHidesNothing(t *testing.T) {
	for source, want := range map[string]string{
		"[a](javascript:go())":             "<a>a</a>",
		"[a](JaVa&#115;cript:go())":        "<a>a</a>",
		"[a](data:text/html,x)":            "<a>a</a>",
		"[a](//example.com/x)":             "<a>a</a>",
		"<javascript:go()>":                "<a>javascript:go()</a>",
		"![a](https://example.com/a.png)":  `href="https://example.com/a.png">Image: a</a>`,
		"[a](https://a.example/?b&c)":      `href="https://a.example/?b&amp;c">`,
		"[a](b&amp;c.md)":                  `href="/files/b&amp;c.md">`,
		"[a](docs/b.md#Set-up)":            `<a href="/files/docs/b.md#md-set-up">a</a>`,
		"a <b onclick=go()>":               "a &lt;b onclick=go()&gt;",
		"<!--\nsecret\n-->":                "&lt;!--\nsecret\n--&gt;",
		"# 周报 Main\n# 周报 Main":             `<h2 id="md-周报-main-1">`,
		"| a |\n|--:|\n| b |":              `<td align="right">b</td>`,
		"```\"><script>\n<script>\n```":    "&lt;script&gt;\n</code>",
		"[![a](b.png)](https://a.example)": `href="https://a.example">Image: a <span class="target">(b.png)</span></a>`,
	} {
		got := renderForTest(source)
		assert.Contains(t, got, want, source)
		assert.NotRegexp(t, `<(img|script|b )`, got)
	}
}

func TestCostlyMarkdownIsNotParsed(t *testing.T) {
	for name, source := range map[string]string{
		"long":     strings.Repeat("a\n\n", maxMarkdown),
		"links":    strings.Repeat("[a](", 50_000),
		"emphasis": strings.Repeat("*a_ ", 50_000),
		"quotes":   strings.Repeat(">", 50_000) + "a",
		"lists":    strings.Repeat("- ", 50_000) + "a",
		"table":    strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + "\n" + strings.Repeat("a\n", 1000),
	} {
		assert.Empty(t, renderForTest(source), name)
	}
}

func TestOneLinkDefinitionCannotSwellThePage(t *testing.T) {
	source := "[a]: https://example.com/" + strings.Repeat("x", 2000) + "\n\n" + strings.Repeat("[a]\n\n", 5000)
	assert.Less(t, len(renderForTest(source)), 2*maxLinkBytes)
}

// BenchmarkHostileMarkdown takes each costly shape just under the limits.
func BenchmarkHostileMarkdown(b *testing.B) {
	for name, unit := range map[string]string{
		"links": "[a](", "emphasis": "*a_ ", "brackets": "[", "tags": "a <!--", "tables": "a\n-|-\n", "definitions": "[a]: b\n",
		"lists": strings.Repeat("- ", 79) + "a" + strings.Repeat("\n", 5000),
	} {
		source := strings.Repeat(unit, maxMarkdown/len(unit))
		for !withinParseLimits(source) {
			source = source[:len(source)*9/10]
		}

		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				renderForTest(source)
			}
		})
	}
}

func TestEveryWordIsVisible(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	for _, source := range []string{
		"[//]: # (WORD)", "[WORD]: #", "[a]: <WORD>", "[a]: b\n[a]: c 'one\nWORD'", "> - [//]: # (WORD)",
		"```sh WORD\na\n```", "~~~WORD\n~~~", "<!-- WORD -->", "a <!-- WORD -->", "<?WORD?>",
		`[a](b "WORD")`, "[](WORD)", "[a](#WORD)", "[a](javascript:WORD)", `![a](b "WORD")`, `[![a](WORD)](c)`,
		"| a |\n|---|\n| b | WORD |", "a | b\n-|-\nc | | d | WORD", "> | a |\n> |---|\n> | `b\\|` | WORD",
	} {
		assert.Contains(t, tag.ReplaceAllString(renderForTest(source), ""), "WORD", source)
	}
}

func TestHiddenCharactersAreMarked(t *testing.T) {
	for _, source := range []string{"a\u200bb", "`a\u200bb`", "```\na\u200bb\n```", "a&#x200B;b", "a&ZeroWidthSpace;b"} {
		assert.Contains(t, renderForTest(source), "a<mark>&lt;U+200B&gt;</mark>b", source)
	}

	assert.Equal(t, "<p>&lt;b&gt; &amp;lt; &amp;</p>\n", renderForTest("&lt;b&gt; &amp;lt; &"))
}

func TestALinkThatShowsItsAddressDoesNotRepeatIt(t *testing.T) {
	assert.NotContains(t, renderForTest("[`a.md`](a.md) [b.md](b.md)"), "target")
}
