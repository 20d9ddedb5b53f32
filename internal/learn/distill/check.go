package distill

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/lint"
	"github.com/shelf-skills/shelf/skill"
)

// A Kind is the sort of a problem or a warning.
type Kind string

// The kinds of problem.
const (
	UnseenCommand Kind = "unseen_command"
	FailedCommand Kind = "failed_command"
	Secret        Kind = "secret"
	Lint          Kind = "lint"
)

// The kinds of warning.
const (
	oneOff    Kind = "one_off"
	personal  Kind = "personal"
	filledIn  Kind = "filled_in"
	unchecked Kind = "unchecked"
	usedSkill Kind = "used_skill"
)

// A Problem is something for the writer to fix. It never holds a secret.
type Problem struct {
	Kind Kind   `json:"kind"`
	File string `json:"file"`
	Line int    `json:"line"` // 0 for the whole file
	Text string `json:"text"`
}

func (p Problem) String() string {
	place := p.File
	if p.Line > 0 {
		place = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return text.Line(fmt.Sprintf("%s: %s [%s]", place, p.Text, p.Kind))
}

// Check compares a skill with the conversations that it was made from. It cannot tell
// whether a rule is true. base is the skill before an edit, or nil; problems that base
// already had are not reported.
func Check(bundle *skill.Bundle, conversations []*transcript.Conversation, base *skill.Bundle, root string) (problems, warnings []Problem) {
	c := newChecker(bundle, conversations, base, root)
	c.run()
	return c.problems, c.warnings
}

type checker struct {
	bundle, base  *skill.Bundle
	conversations []*transcript.Conversation
	root          string

	oldLines map[string]bool // of base

	problems, warnings []Problem
	commands           int // how many were compared
}

func newChecker(bundle *skill.Bundle, conversations []*transcript.Conversation, base *skill.Bundle, root string) *checker {
	c := &checker{bundle: bundle, base: base, conversations: conversations, root: root, oldLines: map[string]bool{}}
	if base == nil {
		return c
	}

	for _, file := range base.Files {
		for line := range strings.Lines(text.Decode(file.Data)) {
			c.oldLines[strings.TrimSpace(line)] = true
		}
	}
	return c
}

func (c *checker) run() {
	c.checkLint()
	c.checkCommands()
	for _, file := range c.bundle.Files {
		lines := strings.Split(text.Decode(file.Data), "\n")
		c.checkSecrets(file, lines)
		c.checkCases(file)
		c.checkScript(file)
		if c.isInstructions(file) {
			c.checkLines(file.Path, lines)
		}
	}

	byPlace := func(a, b Problem) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) }
	slices.SortStableFunc(c.problems, byPlace)
	slices.SortStableFunc(c.warnings, byPlace)
	c.problems = slices.Compact(c.problems)
}

func (c *checker) report(kind Kind, file string, line int, format string, args ...any) {
	found := Problem{kind, file, line, secret.Redact(fmt.Sprintf(format, args...))}
	if slices.Contains([]Kind{UnseenCommand, FailedCommand, Secret, Lint}, kind) {
		c.problems = append(c.problems, found)
	} else {
		c.warnings = append(c.warnings, found)
	}
}

func isMarkdown(file skill.File) bool { return strings.EqualFold(path.Ext(file.Path), ".md") }

// isInstructions reports whether an agent follows the file. Templates and test cases
// are not instructions, and may hold any sample data.
func (c *checker) isInstructions(file skill.File) bool {
	return isMarkdown(file) && (file.Path == c.bundle.Document || strings.HasPrefix(file.Path, "references/"))
}

func (c *checker) checkLint() {
	var known []lint.Finding
	if c.base != nil {
		known = lint.Check(c.base)
	}

	for _, finding := range lint.Check(c.bundle) {
		isOld := slices.ContainsFunc(known, func(old lint.Finding) bool { return old.File == finding.File && old.Message == finding.Message })
		isLink := finding.Code == "broken-link" || finding.Code == "outside-link"
		inTemplate := strings.HasPrefix(finding.File, "assets/") // its links are those of the document made from it
		switch {
		case isOld, finding.Code == "secret":
		case finding.Level == lint.Error, isLink && !inTemplate:
			c.report(Lint, finding.File, finding.Line, "%s", finding.Message)
		}
	}

	if c.bundle.Name == "" && c.base == nil {
		c.report(Lint, c.bundle.Document, 1, "the frontmatter has no name")
	}
}

func (c *checker) checkSecrets(file skill.File, lines []string) {
	for _, found := range secret.All(file.Path, file.Data) {
		if found.Line <= len(lines) && c.oldLines[strings.TrimSpace(lines[found.Line-1])] {
			continue
		}
		c.report(Secret, file.Path, found.Line, "a credential is written here (%s); use a variable or a <placeholder>, and say where the value comes from", found.Rule)
	}
}

// checkScript warns of a script that the writer made up or changed, since nothing
// shows that it works.
func (c *checker) checkScript(file skill.File) {
	unchanged := c.base != nil && bytes.Equal(dataOf(c.base, file.Path), file.Data)
	if !strings.HasPrefix(file.Path, "scripts/") || unchanged {
		return
	}

	content := strings.TrimSpace(text.LF(string(file.Data)))
	for _, conversation := range c.conversations {
		for _, written := range conversation.WrittenFiles() {
			if slices.Contains(spellings(strings.TrimSpace(text.LF(written.Content)), conversation.Dir), content) {
				return
			}
		}
	}

	c.report(unchecked, file.Path, 0, "the conversation does not hold this script as it is, so read it before it runs")
}

func (c *checker) checkCases(file skill.File) {
	if file.Path != "evals/evals.json" {
		return
	}

	var cases json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(file.Data, []byte("\ufeff")), &cases); err != nil {
		c.report(Lint, file.Path, 0, "this is not valid JSON: %v", err)
	}
}

var (
	bundledPath = lazy.Regexp("(?:^|[\\s`\"'(（：，]|\\$\\{CLAUDE_SKILL_DIR\\}/|\\./)((?:assets|scripts|references|templates|evals)/[\\pL\\pN_./-]*\\.[A-Za-z][A-Za-z0-9]*)($|[^\\w<{*/-])")

	oneOffs = []struct {
		what    string
		pattern func() *regexp.Regexp
	}{
		{"a hash", lazy.Regexp(`\b(?:[0-9]+[a-f][0-9a-f]*|[a-f]+[0-9][0-9a-f]*)\b`)},
		{"the number of a pull request or an issue", lazy.Regexp(`(?i)(?:\bPR|pull request|issue) ?#?\d+\b|(?:^|[\s(])#\d{2,5}\b|/(?:pulls?|issues|merge_requests)/\d+|\bpr \w+ \d+\b`)},
		{"a date", lazy.Regexp(`\b20\d\d[-/.]\d\d?[-/.]\d\d?\b|\b\d\d?/\d\d?/20\d\d\b|20\d\d ?年 ?\d\d? ?月|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* \d\d?, 20\d\d`)},
		{"a temporary path", lazy.Regexp(`(?:/private)?(?:/tmp/|/var/folders/|\\Temp\\)[\w.-]+`)},
	}
)

// checkLines reports named files that are missing, one-off values such as dates and
// hashes, and personal details.
func (c *checker) checkLines(file string, lines []string) {
	const shortestHash = 7

	for i, line := range lines {
		if c.oldLines[strings.TrimSpace(line)] || strings.Contains(line, conversationKey) {
			continue
		}

		for _, match := range bundledPath().FindAllStringSubmatch(line, -1) {
			if !strings.Contains(line, "]("+match[1]) && !c.exists(match[1]) { // lint reports links
				c.report(Lint, file, i+1, "%s is named here, and is not in the skill's folder", match[1])
			}
		}

		for _, sort := range oneOffs {
			found := sort.pattern().FindAllString(line, -1)
			if sort.what == "a hash" {
				found = slices.DeleteFunc(found, func(s string) bool { return len(s) < shortestHash })
			}
			if len(found) > 0 {
				c.report(oneOff, file, i+1, "%s is %s; if it belongs to that day, make it an input", strings.TrimSpace(found[0]), sort.what)
			}
		}

		if redacted := secret.Redact(strings.TrimSpace(line)); secret.Scrub(redacted) != redacted {
			c.report(personal, file, i+1, "this line has an e-mail address or a home path")
		}
	}
}

// exists reports whether a path is in the skill or in the project. A file that the
// conversation used, but did not create, counts as the project's.
func (c *checker) exists(name string) bool {
	if dataOf(c.bundle, name) != nil || fsx.Exists(filepath.Join(c.root, filepath.FromSlash(name))) {
		return true
	}

	for _, conversation := range c.conversations {
		made := slices.ContainsFunc(conversation.WrittenFiles(), func(file transcript.WrittenFile) bool {
			return file.Created && strings.HasSuffix(filepath.ToSlash(file.Path), name)
		})
		used := slices.ContainsFunc(conversation.Events, func(event transcript.Event) bool {
			call := event.Call
			return call != nil && call.Outcome == transcript.Succeeded && strings.Contains(call.Command+" "+call.Path, name)
		})

		if used && !made {
			return true
		}
	}

	return false
}
