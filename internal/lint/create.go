package lint

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

const placeholder = "Say what this skill does, and when an agent should use it."

const template = `---
name: %s
description: %s
---

# %s

## Steps

1. Write what the agent should do, in order. Leave out what it knows already.
2. Say how it can tell that the work is right.

## Pitfalls

- Name the mistakes that are easy to make here.
`

// Create writes a SKILL.md that passes [Check] into dir, whose last segment is
// the skill's name, and returns the file's path. It overwrites nothing.
func Create(dir, description string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}

	name := filepath.Base(dir)
	if !skill.SafeName(name) || !isSpecName(name) || utf8.RuneCountInString(name) > maxNameLength {
		return "", fault.Usage("%q cannot be a skill's name", name).
			WithHint("use up to %d %s, as in: shelf new release-notes", maxNameLength, nameRule)
	}

	description = cmp.Or(strings.Join(strings.Fields(description), " "), placeholder)
	document := fmt.Appendf(nil, template, yamlText(name), strconv.Quote(description), name)
	bundle, err := skill.NewBundle([]skill.File{{Path: skill.FileName, Data: document}}, name)
	if err != nil {
		return "", err
	}

	for _, finding := range Check(bundle) {
		if finding.Code != "placeholder" {
			return "", fault.Usage("cannot start %s: %s", name, finding.Message)
		}
	}

	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}

	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.EqualFold(entry.Name(), skill.FileName) }) {
		return "", fault.New(fault.Exists, "%s already holds a skill", dir).
			WithHint("choose another name, or check this one with: shelf lint %s", text.ShellWord(dir))
	}

	file := filepath.Join(dir, skill.FileName)
	return file, fsx.Create(file, document, 0o644, true)
}

// yamlText quotes a name that YAML would take for a number, a date, a truth value or nothing.
func yamlText(name string) string {
	if name[0] <= '9' || slices.Contains([]string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}, name) {
		return strconv.Quote(name)
	}
	return name
}
