package token

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// AnonymousName is the name whose grants hold for everyone, with or without a token.
const AnonymousName = "anonymous"

const catalogRepository = "shelf-catalog"

// Access is what one caller may do.
type Access struct {
	Name          string
	read, publish []string
}

// Anonymous reports whether the caller gave no token.
func (a *Access) Anonymous() bool { return a.Name == AnonymousName }

// CanRead includes what may be published.
func (a *Access) CanRead(repository string) bool {
	return allows(a.read, repository) || a.CanPublish(repository)
}

// CanPublish reports whether the caller may write to a repository.
func (a *Access) CanPublish(repository string) bool { return allows(a.publish, repository) }

// allows opens a namespace's catalog to whoever may use any skill in it. The
// server then checks each of its tags as the skill that it stands for.
func allows(globs []string, repository string) bool {
	namespace, last := split(repository)
	return slices.ContainsFunc(globs, func(glob string) bool {
		// A skill named team is not in the namespace team.
		if inside, ok := strings.CutSuffix(glob, "/**"); ok {
			glob = inside + "/**/*"
		}

		if last == catalogRepository && glob != "**" {
			within, _ := split(glob)
			return doublestar.MatchUnvalidated(within+"x", namespace+"x")
		}
		return doublestar.MatchUnvalidated(glob, repository)
	})
}

func split(name string) (namespace, last string) {
	i := strings.LastIndexByte(name, '/') + 1
	return name[:i], name[i:]
}

func checkGlob(glob string) error {
	invalid := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && !strings.ContainsRune("*?/._-", r)
	}
	if strings.ContainsFunc(glob, invalid) || slices.Contains(strings.Split(glob, "/"), "") {
		return fault.Usage("%q is not a pattern of repositories", glob).
			WithHint("use lower case and no host, as in 'team-a/**' for all of a namespace")
	}
	return nil
}
