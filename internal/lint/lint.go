// Package lint tells a skill's author what is wrong with it, by file and line.
//
// [Check] looks at one skill in memory. [Run] looks at every skill in a folder, and
// can fix what needs no judgement. [Create] starts a skill that passes. No finding
// holds the text of a secret.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/base/outside"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// A Level says how much a finding matters.
type Level string

// The levels, most severe first.
const (
	Error   Level = "error"   // it breaks a rule of the format, or endangers someone
	Warning Level = "warning" // some agents or readers will have trouble with it
	Note    Level = "note"    // it may be intended
)

// A Finding is one thing to know about a skill.
type Finding struct {
	Level   Level  `json:"level"`
	Code    string `json:"code"`
	File    string `json:"file"`           // slash-separated
	Line    int    `json:"line,omitempty"` // 0 for the whole file
	Message string `json:"message"`
	Fixable bool   `json:"fixable,omitempty"` // set by [Run]
}

// Place is the file and line, as editors read them.
func (f Finding) Place() string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

func (f Finding) String() string {
	return text.Line(fmt.Sprintf("%s: %s: %s [%s]", f.Place(), f.Level, f.Message, f.Code))
}

// Check returns a skill's findings by file, relative to the skill, and line.
func Check(bundle *skill.Bundle) []Finding { return checkIn(bundle, nil) }

// checkIn is [Check] for a skill whose surroundings are known.
func checkIn(bundle *skill.Bundle, exists outside.Exists) []Finding {
	c := checker{Bundle: bundle}
	c.checkProblems()
	if bundle.IsSet() {
		c.checkSet()
		sortFindings(c.findings)
		return c.findings
	}

	c.checkSpec()
	if bundle.Description == placeholder {
		c.add(Note, "placeholder", c.Document, c.Fields.Get("description").Line, "this is still the template's description, and agents choose a skill by it")
	}

	c.checkPowers()
	c.checkLeftOut()
	targets := linkTargets(bundle)
	for _, file := range bundle.Files {
		c.checkPortable(file.Path)
		c.checkSecrets(file)
		c.checkHidden(file)
		if line := linediff.Unresolved(file.Data); line > 0 {
			c.add(Error, "conflict", file.Path, line, "a merge left a conflict here, and agents would read both sides")
		}
		if content, ok := c.textOf(file); ok {
			c.checkLinks(file.Path, content, targets)
			c.checkOutside(file, exists)
		}
	}

	sortFindings(c.findings)
	return c.findings
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
}

type checker struct {
	*skill.Bundle
	findings []Finding
}

func (c *checker) add(level Level, code, file string, line int, format string, args ...any) {
	message := secret.Redact(fmt.Sprintf(format, args...))
	c.findings = append(c.findings, Finding{Level: level, Code: code, File: file, Line: line, Message: message})
}

// textOf decodes a file, unless it is binary.
func (c *checker) textOf(file skill.File) (string, bool) {
	const sample = 8 << 10

	head := text.Decode(file.Data[:min(len(file.Data), sample)])
	if file.Path != c.Document && (strings.Contains(head, "\x00") || strings.HasPrefix(head, "%PDF-")) {
		return "", false
	}
	return text.Decode(file.Data), true
}

func (c *checker) checkProblems() {
	specViolations := []string{"no-name", "unsafe-name", "name-length", "description-length"}
	bare := slices.ContainsFunc(c.Problems, func(p skill.Problem) bool { return p.Code == "no-frontmatter" })
	for _, problem := range c.Problems {
		level := Warning
		if problem.Blocking || slices.Contains(specViolations, problem.Code) {
			level = Error
		}
		if problem.Code == "draft" { // it works as it is, and only may not be published
			level = Note
		}
		if !bare || problem.Code != "no-name" {
			c.add(level, problem.Code, problem.File, problem.Line, "%s", problem.Message)
		}
	}
}

func (c *checker) checkSecrets(file skill.File) {
	const allow = "if it is no secret, put " + secret.AllowMarker + " on its line"

	for _, found := range secret.Scan(file.Path, file.Data) {
		c.add(Error, "secret", file.Path, found.Line, "a credential is written here (%s); remove and revoke it, or %s", found.Rule, allow)
	}

	for _, found := range secret.Suspects(file.Path, file.Data) {
		c.add(Warning, "possible-secret", file.Path, found.Line, "this looks like a credential (%s); %s", found.Rule, allow)
	}
}

func (c *checker) checkPowers() {
	powers := c.Powers()
	if powers.Hooks {
		c.add(Note, "hooks", c.Document, c.Fields.Get("hooks").Line, "once the skill is used, Claude Code runs these hooks for the rest of the session")
	}

	for _, command := range c.LoadCommands() {
		c.add(Note, "load-command", c.Document, command.Line, "Claude Code runs this as it loads the skill: %s", text.Line(command.Text))
	}

	if powers.Plugin {
		c.add(Note, "plugin", ".claude-plugin/plugin.json", 0, "Claude Code loads the skill as a plugin, which can bring hooks and MCP servers")
	}
}

func (c *checker) checkPortable(file string) {
	if strings.ContainsAny(file, `<>:"|?*`) || strings.Contains(file+"/", "./") || strings.Contains(file+"/", " /") {
		c.add(Warning, "windows-name", file, 0, `Windows allows none of <>:"|?* in a name, nor a dot or space at its end`)
	}
}

func (c *checker) checkLeftOut() {
	for _, left := range c.LeftOut {
		level := Warning
		switch left.Reason {
		case skill.ReasonLitter, skill.ReasonIgnored, skill.ReasonOtherSkill, skill.ReasonGitIgnored, skill.ReasonCredentials, skill.ReasonPrivate:
			level = Note
		}
		c.add(level, "left-out", left.Path, 0, "left out of the skill: %s", left.Reason)
	}
}
