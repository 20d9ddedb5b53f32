package secret

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/shelf-skills/shelf/internal/testenv"
)

const (
	upper        = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits       = "0123456789"
	alphanumeric = upper + "abcdefghijklmnopqrstuvwxyz" + digits
)

// random builds keys at run time, so that the repository holds none.
func random(alphabet string, length int) string {
	source := rand.New(rand.NewPCG(uint64(length), 7))
	key := make([]byte, length)
	for i := range key {
		key[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(key)
}

func pem(body string) string {
	return "-----BEGIN RSA PRIVATE" + " KEY-----\n" + body + "\n-----END RSA PRIVATE" + " KEY-----"
}

func keys() map[string]string {
	return map[string]string{
		"github-pat":              "ghp_" + random(alphanumeric, 36),
		"github-fine-grained-pat": "github_pat_" + random(alphanumeric, 82),
		"gitlab-pat":              "glpat-" + random(alphanumeric, 20),
		"aws-access-token":        "AKIA" + random(upper+"234567", 16),
		"anthropic-api-key":       "sk-ant-api03-" + random(alphanumeric, 93) + "AA",
		"openai-api-key":          "sk-proj-" + random(alphanumeric, 74) + "T3BlbkFJ" + random(alphanumeric, 74),
		"gcp-api-key":             "AIza" + random(alphanumeric, 35),
		"stripe-access-token":     "sk_live_" + random(alphanumeric, 24),
		"slack-bot-token":         "xoxb-" + random(digits, 12) + "-" + random(digits, 13) + "-" + random(alphanumeric, 24),
		"npm-access-token":        "npm_" + random(alphanumeric, 36),
		"private-key":             pem(random(alphanumeric, 64) + "\n" + random(alphanumeric, 63)),
	}
}

func TestKeysAreFoundInCodeAndProse(t *testing.T) {
	settings := [][2]string{{"", ""}, {`token = "`, "\"\r\n"}, {"Use (", ")."}, {"密钥是", "。"}, {"?key=", "&q=1"}, {strings.Repeat("key;", 500), ";"}}
	for rule, key := range keys() {
		for _, around := range settings {
			before := "one\ntwo\n" + around[0]
			want := []Finding{{Rule: rule, Line: 3, Start: len(before), End: len(before) + len(key)}}
			assert.Equal(t, want, Scan("a.md", []byte(before+key+around[1])), "%s before %q", rule, around[1])
			assert.Equal(t, before+"[REDACTED:"+rule+"]"+around[1], Redact(before+key+around[1]))
		}
	}
}

func TestKeysAreFoundInUTF16(t *testing.T) {
	key := keys()["github-pat"]
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			data, err := unicode.UTF16(order, mark).NewEncoder().Bytes([]byte("# 上 😀\r\n" + key + "\r\n"))
			require.NoError(t, err)
			found := Scan("a.ps1", data)
			require.Len(t, found, 1)
			assert.Equal(t, 2, found[0].Line)
			assert.Equal(t, key, strings.ReplaceAll(string(data[found[0].Start:found[0].End]), "\x00", ""))
		}
	}
}

func TestPlaceholdersAndSampleCodePass(t *testing.T) {
	for _, sample := range []string{
		"OPENAI_API_KEY=sk-your-key-here",
		"System: []Block{",
		"AKIAIOSFODNN7" + "EXAMPLE",
		"aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY",
		"ghp_" + strings.Repeat("x", 36),
		"ghp_" + digits + upper,
		`curl -H "Authorization: Bearer YOUR_ACCESS_TOKEN" localhost`,
		`token = os.environ["GITHUB_TOKEN"]`,
		pem("Paste the whole of your key here, with every line that the console showed to you."),
	} {
		assert.Empty(t, Scan("a.md", []byte(sample)), sample)
		assert.Equal(t, sample, Redact(sample))
	}
}

func TestAValueKnownOnlyByItsNameIsASuspect(t *testing.T) {
	data := "db_password:\n  " + random(alphanumeric, 28) + "\n"
	assert.Empty(t, Scan("a.yaml", []byte(data)))
	assert.Equal(t, []Finding{{Rule: genericRule, Line: 2, Start: 15, End: 43}}, Suspects("a.yaml", []byte(data)))
	assert.Equal(t, "db_password:\n  [REDACTED:generic-api-key]\n", Redact(data))
	assert.Empty(t, Suspects("a.md", []byte("token = "+keys()["github-pat"])), "Scan has this one")
}

func TestTheMarkerAllowsOneLine(t *testing.T) {
	key := keys()["github-pat"]
	data := key + " # " + AllowMarker + "\n" + key + "\n# " + AllowMarker + "\n" + keys()["private-key"]
	found := Scan("a.sh", []byte(data))
	require.Len(t, found, 1)
	assert.Equal(t, 2, found[0].Line)
	assert.NotContains(t, Redact(data), key)
}

func TestEveryRuleCompiles(t *testing.T) {
	set := loadRules()
	require.Greater(t, len(set.Rules), 200)
	for _, r := range set.Rules {
		patterns := []pattern{r.Regex, r.Path}
		for _, list := range append([]allowlist{set.Allowlist}, r.Allowlists...) {
			patterns = append(append(patterns, list.Regexes...), list.Paths...)
		}

		for _, p := range patterns {
			if p.source != "" {
				assert.NotPanics(t, func() { p.compiled() }, r.ID)
			}
		}
	}
}

func TestNoPublicSkillIsBlocked(t *testing.T) {
	files := 0
	require.NoError(t, filepath.WalkDir(testenv.Data(t, "skills"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}

		data, err := os.ReadFile(path)
		assert.Empty(t, Scan(filepath.ToSlash(path), data), path)
		files++
		return err
	}))
	assert.Greater(t, files, 569)
}
