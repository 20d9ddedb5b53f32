package address

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCredentialsAreTakenOut(t *testing.T) {
	const zip = "https://example.com/a.zip"

	issued := "ghp_" + strings.Repeat("x", 36)

	for _, token := range []string{issued, "k7Rw2mXq9TbZ4nVc", "9f2c41d07be35a68c1d94e0f7a2b6c83", "3f2a9c1e-77aa-4bcd-9000-123456789abc"} {
		for written, want := range map[string]string{
			"https://TOKEN@example.com/a.zip":               zip,
			"https://TOKEN:@example.com/a.zip":              zip,
			"https://TOKEN:x-oauth-basic@example.com/a.zip": zip,
			"https://me:a/TOKEN@example.com/a.zip":          zip,
			"https://me:a@TOKEN@example.com/a.zip":          zip,
			"git+https://oauth2:TOKEN@example.com/a#main":   "git+https://example.com/a#main",
			"ssh://me:TOKEN@example.com/a":                  "ssh://example.com/a",
			"me:TOKEN@localhost:5000/team/a@^1":             "localhost:5000/team/a@^1",
			"TOKEN@example.com/team":                        "example.com/team",
			zip + "?TOKEN":                                  zip,
			zip + "?t=TOKEN":                                zip,
			zip + "?ref=main&private_token=TOKEN&dl=1":      zip + "?ref=main&dl=1",
			zip + "#access_token=TOKEN":                     zip,
			zip + "?sv=2024-11-04&sp=r&se=2027&sig=TOKEN":   zip,
			zip + "?X-Amz-Expires=60&X-Amz-Signature=TOKEN": zip,
		} {
			written = strings.Replace(written, "TOKEN", token, 1)
			assert.Equal(t, want, Clean(written), written)
			assert.NotContains(t, Mask("cannot fetch "+written+": no", written), token)
		}
	}

	for _, name := range []string{"token", "accessToken", "api_key", "api%5Fkey", "apikey", "key", "PASSWORD", "auth", "job-token", "jwt"} {
		assert.Equal(t, zip, Clean(zip+"?"+name+"=opensesame"), name)
	}
}

func TestNamesAndHarmlessQueriesStay(t *testing.T) {
	commit := strings.Repeat("3f2a9c1e0b", 4)
	for _, written := range []string{
		"ssh://git@example.com:22/a.git", "git@example.com:team/a.git", "ssh://APKA4B7C2D9E5F1G8H3J@example.com/a",
		"https://alice@example.com/a.git", "https://ContosoWebTeam2024@example.com/a", "https://first.last%40example.com@example.com/a.git",
		"https://x-access-token@example.com/a.git", "https://example.com:8443/@team/a.zip", "https://[::1]:80/a@b.zip",
		"https://example.com/a.zip?ref=" + commit + "&author=me&tokenizer=x&raw=true&api-version=7.1&expires=1&key=skills/a.zip",
		"https://example.com/a.zip?versionId=k7Rw2mXq9TbZ4nVc", "https://example.com/a.git#" + commit, "https://example.com/a.git#>=1.2",
		"example.com/team/a:1.0@sha256:" + commit, "s3-to-k8s-v2-e2e@1.2.3-rc.1", "a@^1", "https://example.com/?", "",
	} {
		assert.Equal(t, written, Clean(written))
	}
}
