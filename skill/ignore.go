package skill

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const (
	ignoreFile = ".skillignore"
	// Every pattern is tried on every file.
	maxIgnoreRules = 1000
	wildcards      = `*?[\`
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
			return nil, fault.New(fault.BadIgnore, "%s:%d: %q is not a valid pattern", ignoreFile, i+1, line)
		}

		rules = append(rules, rule)
		if len(rules) > maxIgnoreRules {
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

// reincludes reports whether a "!" rule asks for a private file. A wildcard that
// only undoes an earlier rule, as in "*" and then "!scripts/**", does not.
func (rules ignoreRules) reincludes(name string, folder bool) bool {
	ignored, wanted := false, false
	for _, rule := range rules {
		if (rule.folderOnly && !folder) || !doublestar.MatchUnvalidated(rule.glob, name) {
			continue
		}

		byName := !strings.ContainsAny(path.Base(rule.glob), wildcards)
		wanted = rule.keep && (wanted || byName || !ignored)
		ignored = ignored || !rule.keep
	}
	return wanted
}

// mayReincludeFrom reports whether a "!" rule could match something in a folder.
func (rules ignoreRules) mayReincludeFrom(folder string) bool {
	folder += "/"
	return slices.ContainsFunc(rules, func(rule ignoreRule) bool {
		literal := rule.glob
		if end := strings.IndexAny(literal, wildcards); end >= 0 {
			literal = literal[:end]
		}
		return rule.keep && (strings.HasPrefix(literal, folder) || strings.HasPrefix(folder, literal))
	})
}
