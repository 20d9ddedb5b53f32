package manifest

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/shelf-skills/shelf/internal/base/tomldoc"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// A Trust requires that the repositories under a glob are signed by one of its keys.
type Trust struct {
	Glob string
	Keys []string // each a file's path, or PEM text
}

// ReadTrust reads a [trust] table. The lock has the same, for sets.
func ReadTrust(table *tomldoc.Value) []Trust {
	var rules []Trust
	for _, value := range table.Table() {
		rule := Trust{Glob: value.Key}
		for _, scheme := range []string{"oci://", "https://", "http://"} {
			rule.Glob = strings.TrimPrefix(rule.Glob, scheme)
		}

		rule.Glob = strings.TrimRight(rule.Glob, "/")
		switch {
		case value.IsTable():
			value.Fail(`put the glob in quotes, and give it a key or a list of keys: "ghcr.io/acme/**" = "cosign.pub"`)
		case value.IsList():
			rule.Keys = value.Texts()
		default:
			rule.Keys = []string{value.Text()}
		}

		if !canMatch(rule.Glob) {
			value.Fail("%q is not a glob of repositories, such as ghcr.io/acme/** or ./registry/**", value.Key)
		}
		if len(rule.Keys) == 0 || slices.Contains(rule.Keys, "") {
			value.Fail("%s needs a public key", value.Key)
		}

		rules = append(rules, rule)
	}

	return rules
}

// canMatch reports whether a glob could match any repository. One that cannot
// would silently protect nothing.
func canMatch(glob string) bool {
	if !doublestar.ValidatePattern(glob) {
		return false
	}

	host, path, _ := strings.Cut(glob, "/")
	_, err := origin.Registry(strings.ToLower(host))
	validHost := err == nil || strings.ContainsAny(host, "*{")
	validRepository := validHost && !strings.ContainsAny(path, ":@ ")
	return origin.IsPath(glob) || validRepository
}
