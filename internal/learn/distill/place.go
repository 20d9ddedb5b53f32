package distill

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/skill"
)

// Answer checks a writer's files. They become a new skill or, if they have the
// name of one of the project's own, an edit to it.
func (j *Job) Answer(answer Answer) (*Result, error) {
	bundle, err := j.bundleOf(answer)
	if err != nil {
		return nil, err
	}

	result := j.newResult(NewSkill)
	dir := filepath.Join(j.parent, bundle.Folder)
	existing, isOwn := j.ownNamed(bundle.Folder)

	var base *skill.Bundle
	switch {
	case answer.dir != "" && (answer.dir == existing.dir || answer.dir == dir), containsSkill(dir, bundle):
		result.InPlace = true
		result.describe(bundle, cmp.Or(existing.dir, dir))
	case isOwn && j.Out == "":
		if base, bundle, err = j.planEdit(result, existing, bundle); err != nil {
			return nil, err
		}
	case fsx.Exists(dir):
		return nil, alreadyExists(dir)
	default:
		result.describe(bundle, dir)
	}

	j.check(result, bundle, base, answer.leftOut)
	return result, nil
}

// bundleOf makes a skill of the answer, under the name that was asked for.
func (j *Job) bundleOf(answer Answer) (*skill.Bundle, error) {
	files := slices.Clone(answer.files)
	if !answer.hasDocument() {
		document, err := j.unchangedDocument()
		if err != nil {
			return nil, err
		}
		files = append(files, document)
	}

	bundle, err := skill.NewBundle(files, cmp.Or(j.Name, filepath.Base(cmp.Or(answer.dir, "answer"))))
	if err != nil {
		return nil, invalidAnswer("the answer is no skill: %w", err)
	}
	if j.Name == "" || j.Name == bundle.Name {
		return bundle, nil
	}
	return renamed(bundle, j.Name)
}

// unchangedDocument is the SKILL.md of the one used skill, for an answer that changes only its other files.
func (j *Job) unchangedDocument() (skill.File, error) {
	if j.conversation == nil || len(j.used()) != 1 {
		return skill.File{}, invalidAnswer("the answer holds no %s", skill.FileName)
	}

	data, err := fsx.ReadFile(filepath.Join(j.used()[0].dir, skill.FileName), skill.MaxDocumentSize)
	return skill.File{Path: skill.FileName, Data: data}, err
}

// renamed changes the line that names a skill, and no other byte.
func renamed(bundle *skill.Bundle, name string) (*skill.Bundle, error) {
	field := bundle.Fields.Get("name")
	for i, file := range bundle.Files {
		if file.Path != bundle.Document || field.Line == 0 {
			continue
		}

		lines := slices.Collect(bytes.Lines(file.Data))
		old := lines[field.EndLine-1]
		ending := old[len(bytes.TrimRight(old, "\r\n")):]
		lines = slices.Replace(lines, field.Line-1, field.EndLine, append([]byte("name: "+yamlName(name)), ending...))
		bundle.Files[i].Data = bytes.Join(lines, nil)
	}

	return skill.NewBundle(bundle.Files, name)
}

// planEdit returns the skill as it is, and as it would be. Files that the
// answer lacks stay, except in a draft, which is replaced whole.
func (j *Job) planEdit(result *Result, target ownSkill, answer *skill.Bundle) (base, edited *skill.Bundle, err error) {
	if base, err = skill.Load(target.dir); err != nil {
		return nil, nil, err
	}

	edited = answer
	if !isDraft(base.Skill) {
		if edited, err = skill.NewBundle(overlay(base.Files, answer.Files), base.Folder); err != nil {
			return nil, nil, invalidAnswer("the answer does not fit the skill %s: %w", base.Folder, err)
		}
	}

	result.Outcome, result.Name, result.Path = Edit, target.Folder, target.dir
	result.present, result.bundle = base, edited
	result.Tokens = index.Count(edited.Body)
	for _, file := range overlay(base.Files, edited.Files) {
		if err := j.planChange(result, file.Path, dataOf(base, file.Path), dataOf(edited, file.Path)); err != nil {
			return nil, nil, err
		}
	}

	if len(result.changes) == 0 {
		result.Outcome, result.Reason = None, "the answer changes nothing in "+target.Folder
	}
	if isDraft(base.Skill) { // a draft was never checked, so it excuses no problem
		base = nil
	}
	return base, edited, nil
}

// dataOf returns a file's content. It is nil only if the skill lacks the file.
func dataOf(bundle *skill.Bundle, name string) []byte {
	for _, file := range bundle.Files {
		if strings.EqualFold(file.Path, name) {
			return append([]byte{}, file.Data...)
		}
	}
	return nil
}

func (j *Job) planChange(result *Result, name string, before, after []byte) error {
	if before != nil && after != nil && bytes.Equal(before, after) {
		return nil
	}

	file := filepath.Join(result.Path, filepath.FromSlash(name))
	relative, err := filepath.Rel(j.root, file)
	if err != nil {
		return err
	}

	change := history.Change{
		Path:         file,
		Data:         after,
		Delete:       after == nil,
		IfHash:       history.Hash(before),
		Conversation: result.Conversation,
		Reason:       "distilled",
	}
	from, to := "a/"+filepath.ToSlash(relative), "b/"+filepath.ToSlash(relative)
	if before == nil {
		from, change.IfHash = "/dev/null", history.Absent
	}
	if after == nil {
		to = "/dev/null"
	}

	result.changes = append(result.changes, change)
	result.Files = append(result.Files, name)
	if linediff.IsText(before) && linediff.IsText(after) {
		result.Diff += linediff.Unified(from, to, string(before), string(after))
	} else {
		result.Diff += "Binary files " + from + " and " + to + " differ\n"
	}
	return nil
}

// check fills in the result's problems.
func (j *Job) check(result *Result, bundle, base *skill.Bundle, left []skill.LeftOut) {
	var conversations []*transcript.Conversation
	if j.conversation != nil {
		conversations = append(conversations, j.conversation)
	}

	c := newChecker(bundle, conversations, base, j.root)
	c.run()
	result.Draft, result.Commands = isDraft(bundle.Skill), c.commands
	result.Problems = append(result.Problems, c.problems...)
	result.Warnings = append(result.Warnings, c.warnings...)

	for _, file := range left {
		if file.Reason == skill.ReasonCredentials {
			result.Problems = append(result.Problems, Problem{Kind: Secret, File: file.Path, Text: "this is a credential file; take it out of the folder"})
		} else if file.Reason != skill.ReasonLitter {
			result.Dropped = append(result.Dropped, leftOut(file.Path, file.Reason))
		}
	}

	holdsSecret := slices.ContainsFunc(result.Problems, func(p Problem) bool { return p.Kind == Secret })
	result.Refused = holdsSecret || (len(result.Problems) > 0 && !j.Force)
	if holdsSecret {
		result.Content, result.Diff = secret.Redact(result.Content), secret.Redact(result.Diff)
	}
}
