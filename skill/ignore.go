package skill

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/text"
)

const (
	ignoreFile = ".skillignore"
	// Every pattern is tried on every file.
	maxIgnoreRules = 1000
)

type ignoreRule struct {
	glob       string
	keep       bool
	folderOnly bool
}

// ignoreRules follow gitignore: the last match wins, and nothing comes back
// out of an ignored folder.
type ignoreRules []ignoreRule

func parseIgnore(data []byte) (ignoreRules, error) {
	var rules ignoreRules
	for i, line := range strings.Split(text.LF(text.Decode(data)), "\n") {
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " \t")
		}
		if line == "" || line[0] == '#' {
			continue
		}
		var rule ignoreRule
		rule.glob, rule.keep = strings.CutPrefix(line, "!")
		rule.glob, rule.folderOnly = strings.CutSuffix(rule.glob, "/")
		if !strings.Contains(rule.glob, "/") {
			rule.glob = "**/" + rule.glob
		}
		if strings.HasSuffix(rule.glob, "/**") { // what is inside, not the folder itself
			rule.glob += "/*"
		}
		rule.glob = strings.TrimPrefix(strings.TrimPrefix(rule.glob, "./"), "/")
		// Braces are plain characters in gitignore.
		rule.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(rule.glob)
		if !doublestar.ValidatePattern(rule.glob) {
			return nil, fault.New("bad_ignore", "%s:%d: %q is not a valid pattern", ignoreFile, i+1, line)
		}
		if rules = append(rules, rule); len(rules) > maxIgnoreRules {
			return nil, overLimit("%s has more than the limit of %d patterns", ignoreFile, maxIgnoreRules)
		}
	}
	return rules, nil
}

func (rules ignoreRules) ignore(name string, folder bool) bool {
	ignored := false
	for _, rule := range rules {
		if (folder || !rule.folderOnly) && doublestar.MatchUnvalidated(rule.glob, name) {
			ignored = !rule.keep
		}
	}
	return ignored
}
