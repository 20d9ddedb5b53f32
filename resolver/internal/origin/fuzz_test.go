package origin_test

import (
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/resolver/internal/origin"
	_ "github.com/shelf-skills/shelf/resolver/internal/source" // registers the kinds of source
	"github.com/shelf-skills/shelf/skill"
)

func FuzzSource(f *testing.F) {
	for _, seed := range []string{
		"pdf@^1.2", "./skills/a", `C:\skills`, "owner/repo#main", "oci://r.example/t/a:1.0.0", "localhost:5000/a@~2",
		"git+ext::sh -c id", "git+-u", "ssh://-oProxyCommand=x/r", "git@h.example:t/r.git#-x", "file:///r#^1",
		"git+http://127.0.0.1:1/r", "http://h.example/r.git", "git+git://h.example/r", "https://h.example/a.zip",
		"https://github.com/o/r/tree/main/skills/a", "gitlab.com/g/s/r/-/blob/v1/SKILL.md", "personal/a@1",
		"deploy@h.example:t/r", "work:t/r.git", "https://h.example/o/_git/r?version=GB-x&path=/a",
	} {
		f.Add(seed)
	}

	// Git reads WORD::ADDRESS as a program to run, and a colon before any slash as ssh.
	helper := regexp.MustCompile(`^[A-Za-z0-9+.-]*::`)
	scp := regexp.MustCompile(`^[^/:-][^/:]*:`)
	option := regexp.MustCompile(`^ssh://([^/@]*@)?\[?-`)
	f.Fuzz(func(t *testing.T, spelled string) {
		typed, err := origin.Parse(spelled)
		if err != nil {
			return
		}

		if typed.Name != "" {
			require.True(t, skill.SafeName(typed.Name))
			return
		}

		for _, argument := range []string{typed.Ref, typed.RefAndDir} {
			require.False(t, strings.HasPrefix(argument, "-"), argument)
		}

		require.False(t, strings.ContainsAny(typed.Location+typed.Ref, "\x00\r\n"))
		if typed.Kind != origin.Git && typed.Kind != origin.URL {
			return
		}

		require.False(t, strings.HasPrefix(typed.Location, "-") || helper.MatchString(typed.Location) || option.MatchString(typed.Location), typed.Location)
		switch scheme, _, hasScheme := strings.Cut(typed.Location, "://"); {
		case !hasScheme:
			require.Equal(t, origin.Git, typed.Kind)
			require.Regexp(t, scp, typed.Location)
		case strings.EqualFold(scheme, "http"):
			address, err := url.Parse(typed.Location)
			require.NoError(t, err)
			require.True(t, address.Hostname() == "localhost" || netip.MustParseAddr(address.Hostname()).IsLoopback())
		case !strings.EqualFold(scheme, "https"):
			require.Equal(t, origin.Git, typed.Kind)
			require.Contains(t, []string{"ssh", "file"}, scheme)
		}
	})
}
