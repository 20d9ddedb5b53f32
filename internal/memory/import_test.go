package memory

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/shelf-skills/shelf/internal/testenv"
)

func texts(lines []listLine) (all []string) {
	for _, line := range lines {
		all = append(all, line.text)
	}
	return all
}

// savedForms are the ways that editors save one text.
func savedForms(t *testing.T, clean string) []string {
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.NoError(t, err)
	return []string{clean, crlf, "\uFEFF" + clean, wide, "\n" + clean, strings.ReplaceAll(clean, "\n", "\r")}
}

func TestEveryMarkerStartsAnItem(t *testing.T) {
	for _, mark := range []string{
		"- ", "-", "*", "+ ", "-\u00a0", "-\t", " - ", "•", "• ", "◦ ", "· ", "●", "– ", "—", "－", "\uF0B7\t", "\u200B- ", "\x1b[1m- ",
		"1.", "1. ", "12)", "(3) ", "a) ", "iv. ", "１．", "２）", "1、", "一、", "十二、", "（三）", "①", "第一，", "2.\u3000",
		"[2026-01-02] - ", "- [2026-01-02] ", "[unknown] - ",
	} {
		items, skipped := readList("- First\n" + mark + "Likes tea\n" + mark + "喜欢喝茶\n")
		assert.Equal(t, []string{"First", "Likes tea", "喜欢喝茶"}, texts(items), "%q", mark)
		assert.Empty(t, skipped, "%q", mark)
	}
}

func TestWhatOnlyLooksMarkedStaysWhole(t *testing.T) {
	lines := []string{"1.5 GB is the limit", "-5 degrees is too cold", "-v is too loud", "**Name**: none", "*Never* on Fridays", "#1 rule is tests", "[work] - Uses vim"}
	items, skipped := readList(strings.Join(lines, "\n"))
	assert.Equal(t, lines, texts(items))
	assert.Empty(t, skipped)
}

func TestEachLineIsInAnItemOrSkipped(t *testing.T) {
	items, skipped := readList("Sure! Here it is.\n```\n## You\n  - Uses vim\n    with no plugins\n\n    - and no mouse\n  - Lives by\nthe sea\n" +
		"🍵 Likes tea\nOwns a boat\n- [Tone](tone.md) — brief\n---\n```\nThat is all.")
	assert.Equal(t, []string{"Uses vim\nwith no plugins\n\n- and no mouse", "Lives by the sea", "🍵 Likes tea"}, texts(items))
	assert.Equal(t, []string{"Sure! Here it is.", "## You", "Owns a boat", "[Tone](tone.md) — brief", "That is all."}, texts(skipped))
}

func TestAListIsReadHoweverItIsSaved(t *testing.T) {
	for _, list := range savedForms(t, "Saved memories:\nLikes tea\n\n喜欢简短的回答\n") {
		imported, err := newStore(t, nil).ImportList(t.Context(), []byte(list), ImportOptions{DryRun: true})
		require.NoError(t, err)
		require.Len(t, imported.Added, 2, "%q", list)
		assert.Equal(t, "喜欢简短的回答", imported.Added[1].Body)
		require.Len(t, imported.Skipped, 1)
		assert.Contains(t, imported.Skipped[0], "a heading: Saved memories:")
	}
}

func TestAPrivateTypeNeverReachesTheTeam(t *testing.T) {
	s := newStore(t, nil)
	importOne := func(content string, scope Scope) Memory {
		dir := t.TempDir()
		testenv.WriteFiles(t, dir, map[string]string{"tone.md": content})
		imported, err := s.Import(t.Context(), dir, ImportOptions{Scope: scope, DryRun: true})
		require.NoError(t, err)
		require.Len(t, imported.Added, 1, "%q", content)
		return imported.Added[0]
	}

	for _, line := range []string{
		"type: user", "Type: user", "TYPE: USER", "type:user", "type : User", "type:\u00a0user", "type\u00a0: user", "type：user",
		"  type: user", `"type": "user" # mine`, "type: “user”", "type: [user]", "type:\n  - user", "Metadata:\n  Type: user",
	} {
		for _, content := range savedForms(t, "---\ndescription: Tone\n"+line+"\n---\nBe brief.\n") {
			m := importOne(content, Team)
			assert.Equal(t, User, m.Type, "%q", content)
			assert.Equal(t, Private, m.Scope, "%q", content)
		}
	}

	for _, head := range []string{"---\ntype: personal\n---", "---\nscope: private\n---", "+++\ntype = \"user\"\n+++", "# Tone\n**Type:** user", "—\ntype: user\n—"} {
		assert.Equal(t, Private, importOne(head+"\nBe brief.\n", "").Scope, head)
	}

	assert.Equal(t, Team, importOne("---\nType: Feedback\n---\nBe brief.\n", "").Scope)
}

func TestEveryFileIsImportedOnceOrNamed(t *testing.T) {
	s, dir := newStore(t, map[string]string{"staging.md": "Another fact"}), t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{
		"vpn.md": "---\ndescription: Needs the VPN\n---\nAsk ops.", "migrate.md": "---\nDescription: Never by hand\n---\nAsk ops.",
		"staging.md": "Resets nightly", "demo.md": "Resets nightly",
		"more/deep.md": "Deep", "facts.txt": "Plain", "empty.md": "",
	})

	first, err := s.Import(t.Context(), dir, ImportOptions{})
	require.NoError(t, err)
	assert.Len(t, first.Added, 4)
	assert.Regexp(t, `facts\.txt: .*more: .*empty\.md: `, strings.Join(first.Skipped, " "))

	again, err := s.Import(t.Context(), dir, ImportOptions{})
	require.NoError(t, err)
	assert.Empty(t, again.Added)
	assert.Equal(t, []string{"demo", "migrate", "staging-2", "vpn"}, again.Known)
}
