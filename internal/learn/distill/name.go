package distill

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/rank"
	"github.com/shelf-skills/shelf/skill"
)

const maxNameLength = 64

// CheckName refuses a name that a skill cannot have.
func CheckName(name string) error {
	if name == slug(name) {
		return nil
	}
	return fault.Usage("%q cannot name a skill: use up to %d lowercase letters, digits and single hyphens, and no reserved name", name, maxNameLength).
		WithHint("for example: --name %s", cmp.Or(slug(name), "release-steps"))
}

// slug spells s as a skill's name, or gives "".
func slug(s string) string {
	runes := []rune(strings.Join(wordsOf(s), "-"))
	name := strings.TrimRight(string(runes[:min(len(runes), maxNameLength)]), "-")
	if !skill.SafeName(name) || name == builtin.Name || name == "synced" { // Claude Code keeps that folder for itself
		return ""
	}
	return name
}

func wordsOf(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
}

// Addresses, paths, tags, placeholders and the ends of contractions say nothing about a job.
var notProse = lazy.Regexp(`\S*[/\\@]\S*|<[^<>]*>|\[[^\[\]]*\]|['’][a-z]{1,2}\b`)

// nameOf makes a skill name from the first meaningful words of the title, or else of
// the request.
func nameOf(r *record.Record) string {
	const maxWords, maxHan, opening = 4, 12, 2000

	for _, source := range []string{r.Title, r.Request()} {
		words := wordsOf(notProse().ReplaceAllString(source[:min(len(source), opening)], " "))
		words = slices.DeleteFunc(words, func(word string) bool {
			return rank.IsStopWord(word) || len(word) < 2 || (strings.ContainsAny(word, "0123456789") && !hasHan(word))
		})

		var name []string
		for _, word := range words[:min(len(words), maxWords)] {
			runes := []rune(word)
			if hasHan(word) && len(runes) >= maxWords { // a whole clause
				name = append(name, string(runes[:min(len(runes), maxHan)]))
				break
			}
			name = append(name, word)
		}

		if found := slug(strings.Join(name, " ")); found != "" {
			return found
		}
	}

	return "recorded-job"
}

func hasHan(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

// freeName adds a number to name if a skill or a folder already has it.
func (j *Job) freeName(name string) string {
	runes := []rune(name)
	stem := strings.TrimRight(string(runes[:min(len(runes), maxNameLength-len("-9999"))]), "-")

	for n := 2; j.isTaken(name); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

func (j *Job) isTaken(name string) bool {
	_, isOwn := j.ownNamed(name)
	isInstalled := fsx.Exists(filepath.Join(j.root, ".agents", "skills", name))
	return fsx.Exists(filepath.Join(j.parent, name)) || (j.Out == "" && (isOwn || isInstalled))
}

// yamlName quotes a name that YAML could read as a number, a date or null.
func yamlName(name string) string {
	if strings.Contains(name, "-") && name[0] > '9' {
		return name
	}
	return `"` + name + `"`
}
