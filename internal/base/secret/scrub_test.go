package secret

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// listed returns the entries of a list in testdata.
func listed(t testing.TB, name string) []string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)

	var entries []string
	for line := range strings.Lines(string(data)) {
		line = strings.TrimRight(line, "\r\n")
		if line != "" && !strings.HasPrefix(line, "# ") {
			entries = append(entries, strings.ReplaceAll(line, "⏎", "\n"))
		}
	}

	require.NotEmpty(t, entries)
	return entries
}

var anyPlaceholder = newPattern(`\[REDACTED:[\w-]+\]`)

func TestAPasswordAloneIsRemovedFromEachForm(t *testing.T) {
	passwords := []string{random(alphanumeric, 16), "Autumn2031!", "otter7grove", "Gr8#mango_tree"}
	for _, form := range listed(t, "forms.txt") {
		for _, password := range passwords {
			scrubbed := Scrub(strings.ReplaceAll(form, "§", password))
			assert.Equal(t, form, anyPlaceholder.compiled().ReplaceAllString(scrubbed, "§"), password)
			assert.Equal(t, scrubbed, Scrub(scrubbed), "scrubbing twice changes nothing")
		}
	}
}

func TestWeakPasswordsAreRemovedToo(t *testing.T) {
	for _, form := range []string{
		"PGPASSWORD=§ psql", "mysql -uroot -p§ app", "app --password § up", "password: §", `{"password": "§"}`,
		"mysql://root:§@db/app", "The password is §.", "密码是§，记住", "密码：§",
	} {
		for _, password := range []string{"swordfish", "123456", "p@ss!w0rd$"} {
			assert.Equal(t, strings.ReplaceAll(form, "§", "[REDACTED:password]"), Scrub(strings.ReplaceAll(form, "§", password)))
		}
	}
}

func TestHarmlessTextStaysWhole(t *testing.T) {
	for _, line := range listed(t, "harmless.txt") {
		assert.Equal(t, line, Scrub(line))
	}
}

func TestScrubRemovesWhatNamesAPerson(t *testing.T) {
	for in, want := range map[string]string{
		"\x1b[31mred\x1b[0m \x1b]0;title\x07x":             "red x",
		"a\u200bb\u202ec\U000E0041":                        "abc",
		"⚠\ufe0f 👩\u200d💻 stay":                            "⚠\ufe0f 👩\u200d💻 stay",
		`C:\Users\Some One\app`:                            `~\app`,
		"in /home/dev/app and src/home/page":               "in ~/app and src/home/page",
		`cp "/Users/dev/a b" --to=/Users/dev/c`:            `cp "$HOME/a b" --to=$HOME/c`,
		"docker run -v /home/dev/data:/home/web/data img":  "docker run -v ~/data:/home/web/data img",
		"docker run -v /home/dev/data:/home/dev/data img":  "docker run -v ~/data:$HOME/data img",
		"ssh -i /home/dev/.ssh/k web@example.com uptime":   "ssh -i ~/.ssh/k web@example.com uptime",
		"ssh web@example.com mail -s done dev@example.com": "ssh web@example.com mail -s done [EMAIL]",
		"ssh-keygen -C dev@example.com":                    "ssh-keygen -C [EMAIL]",
		"git config user.email dev@example.com":            "git config user.email [EMAIL]",
		"Ask dev@example.com: they know. 发给dev@163.com":    "Ask [EMAIL]: they know. 发给[EMAIL]",
	} {
		assert.Equal(t, want, Scrub(in))
	}
}

func TestOnlyARandomPasswordIsSure(t *testing.T) {
	assert.Len(t, Scan("run.sh", []byte("PGPASSWORD=qW7mZk2Rt9XvB4nL psql")), 1)

	sample := []byte("PGPASSWORD=SecurePass123 psql")
	assert.Empty(t, Scan("run.sh", sample))
	assert.Len(t, Suspects("run.sh", sample), 1)
}

func TestMadeUpKeysPassAndRandomOnesDoNot(t *testing.T) {
	for _, body := range []string{"SyA1B2C3D4E5F6G7H8I9J0K1L2M3N4O5P6Q", "SyaBcDeFgHiJkLmNoPqRsTuVwXyZ0123456", "SyDabc123def456ghi789jkl012mno345pq"} {
		line := `api_key = "AIza` + body + `"`
		assert.Equal(t, line, Redact(line))
	}
	for length := 20; length < 2000; length++ {
		assert.False(t, placeholder(random(alphanumeric, length)[:20]))
	}
}

func FuzzScrub(f *testing.F) {
	for _, line := range append(listed(f, "forms.txt"), listed(f, "harmless.txt")...) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, s string) {
		for _, found := range Suspects("a.md", []byte(s)) {
			require.True(t, 0 <= found.Start && found.Start < found.End && found.End <= len(s))
		}
		assert.NotContains(t, Scrub(s), "\x1b")
	})
}
