package download

import (
	"fmt"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/hidden"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// CheckContent refuses a new version that lacks some of its content. A version
// that is locked already installs as it always did, with the warnings that are returned.
func (d Downloader) CheckContent(name string, bundle *skill.Bundle) ([]string, error) {
	entry := d.Next.Lock[name]
	old, had := d.Old[name]
	alreadyLocked := had && old.Hash == entry.Hash

	// The cache keeps only files, so it cannot tell of a submodule.
	lacking := source.Lacking(bundle.Problems)
	if fresh := d.Next.Fresh[name]; fresh != nil && len(fresh.Lacking) > 0 {
		lacking = fresh.Lacking
	}
	if len(lacking) > 0 && !alreadyLocked {
		return nil, fault.New(fault.Incomplete, "%s", text.Some(SpellProblems(lacking), 10)).WithHint("%s", completeHint(entry.Source))
	}

	var notes []string
	if len(lacking) > 0 {
		notes = append(notes, fmt.Sprintf("%s is installed as locked, but is incomplete: %s", name, text.Some(SpellProblems(lacking), 10)))
	}
	if private := privateFiles(bundle); len(private) > 0 {
		notes = append(notes, fmt.Sprintf("%s came with %s; %s", name, SpellLeftOut(private), privateHint(name, entry.Source)))
	}
	return notes, nil
}

func completeHint(from origin.Source) string {
	if hint := from.IncompleteHint(); hint != "" {
		return hint
	}
	return "ask its publisher for a complete version"
}

func privateHint(name string, from origin.Source) string {
	if from.Traits().Registry || from.IsSite() {
		return "tell its publisher, who may not have meant to share that"
	}
	return "to lock it without, run: shelf update " + text.ShellWord(name)
}

// privateFiles lists what a bundle holds that would be left out of it today.
func privateFiles(bundle *skill.Bundle) []skill.LeftOut {
	var private []skill.LeftOut
	for _, problem := range bundle.Problems {
		if problem.Code == source.CodeGitIgnored {
			private = append(private, skill.LeftOut{Path: problem.File, Reason: skill.ReasonGitIgnored})
		}
	}

	if !slices.ContainsFunc(bundle.Files, func(file skill.File) bool { return fsx.InPrivatePath(file.Path) }) {
		return private
	}

	// Collecting the files again spares those that .skillignore brings back.
	entries := make([]skill.Entry, len(bundle.Files))
	for i, file := range bundle.Files {
		entries[i] = skill.Entry{Path: file.Path, Size: int64(len(file.Data)), Read: func() ([]byte, error) { return file.Data, nil }}
	}

	tree, err := skill.NewTree(bundle.Folder, entries)
	if err != nil {
		return private
	}

	today, err := tree.Load(".")
	if err != nil {
		return private
	}
	return append(private, OnlyPrivate(today.LeftOut)...)
}

// OnlyPrivate keeps what was left out for being private.
func OnlyPrivate(leftOut []skill.LeftOut) []skill.LeftOut {
	return slices.DeleteFunc(slices.Clone(leftOut), func(out skill.LeftOut) bool {
		return out.Reason != skill.ReasonCredentials && out.Reason != skill.ReasonPrivate && out.Reason != skill.ReasonGitIgnored
	})
}

// SpellLeftOut lists paths with their reasons.
func SpellLeftOut(leftOut []skill.LeftOut) string {
	spelled := make([]string, len(leftOut))
	for i, out := range leftOut {
		spelled[i] = out.Path + " (" + out.Reason + ")"
	}
	return text.Some(spelled, 10)
}

// SpellProblems hides secrets, since a problem may quote the line that it is about.
func SpellProblems(problems []skill.Problem) []string {
	spelled := make([]string, len(problems))
	for i, problem := range problems {
		spelled[i] = secret.Redact(problem.String())
	}
	return spelled
}

// HiddenText describes what a skill's files hide from a reviewer, or is "".
func HiddenText(name string, files []skill.File) string {
	var findings []hidden.Finding
	for _, file := range files {
		findings = append(findings, hidden.Concealed(file.Path, file.Data)...)
	}

	if len(findings) == 0 {
		return ""
	}
	return hidden.Describe(name, "", findings)
}
