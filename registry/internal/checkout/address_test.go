package checkout

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPublicAddress(t *testing.T) {
	const web = "https://git.example.com/acme/skills"
	for remote, want := range map[string]string{
		web + ".git/":                                   web,
		web + "?key=x#main":                             web,
		"https://me@git.example.com/acme/skills":        web,
		"https://me:pass@git.example.com/acme/skills":   web,
		"https://me:pa/ss@git.example.com/acme/skills":  web,
		"git@git.example.com:acme/skills.git":           web,
		"me:pass@git.example.com:acme/skills.git":       web,
		"ssh://git@git.example.com:22/acme/skills.git":  web,
		"ssh://me@git.example.com:7999/acme/skills.git": "ssh://git.example.com:7999/acme/skills.git",
		"https://me:12/34@git.example.com/acme/skills":  "",
		"/srv/skills.git":                               "",
		"../skills":                                     "",
		"file:///srv/skills":                            "",
		"file://localhost/srv/skills":                   "",
		`C:\skills`:                                     "",
		"C:/skills":                                     "",
		"ext::ssh host skills":                          "",
	} {
		assert.Equal(t, want, PublicAddress(remote), remote)
	}
}
