package distill

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// Draft writes, with no model, the record of a job done once.
func (j *Job) Draft() (*Result, error) {
	r, err := j.record()
	if err != nil {
		return nil, err
	}

	ranSomething := slices.ContainsFunc(r.Entries, func(e record.Entry) bool { return e.Kind == record.Command })
	if r.Exchanges() <= 1 && !ranSomething && len(r.Files) == 0 && !j.Force {
		result := j.newResult(None)
		result.Reason = "the conversation is one exchange, with no command or file"
		return result, nil
	}

	name := cmp.Or(j.Name, slug(j.Focus), nameOf(r))
	bundle, dropped, err := composeDraft(r, name)
	if err != nil {
		return nil, err
	}

	result := j.newResult(NewSkill)
	result.Draft = true
	result.Dropped = append(result.Dropped, dropped...)
	result.Warnings = j.draftWarnings()
	result.InPlace = containsSkill(filepath.Join(j.parent, name), bundle)

	switch {
	case result.InPlace || !j.isTaken(name):
	case j.Name == "":
		name = j.freeName(name)
		if bundle, _, err = composeDraft(r, name); err != nil {
			return nil, err
		}
	case fsx.Exists(filepath.Join(j.parent, name)):
		return nil, alreadyExists(filepath.Join(j.parent, name))
	}

	result.describe(bundle, filepath.Join(j.parent, name))
	return result, nil
}

func (j *Job) draftWarnings() []Problem {
	warnings := []Problem{}
	for _, used := range j.used() {
		advice := fmt.Sprintf("the conversation used the skill %s; a model can fold what it shows into that skill, and a draft cannot", used.Folder)
		warnings = append(warnings, Problem{Kind: usedSkill, File: skill.FileName, Text: advice})
	}
	return warnings
}

// containsSkill reports whether dir holds exactly the files of bundle.
func containsSkill(dir string, bundle *skill.Bundle) bool {
	present, err := skill.Load(dir)
	return err == nil && present.Hash() == bundle.Hash()
}

func composeDraft(r *record.Record, name string) (*skill.Bundle, []Dropped, error) {
	w := wordingFor(r)
	bundled, dropped := bundleFiles(r.Files)

	body, references := layOut([]section{
		w.turns(r),
		w.files(bundled, r.Files),
		w.commands(r, bundled),
		w.example(r),
	})

	title := cmp.Or(r.Title, strings.ReplaceAll(name, "-", " "))
	document := frontmatter(w, r, name) + "\n# " + stripDollars(plainLine(title, 100)) + "\n\n" + w.introduction + "\n" + body

	files := append(references, skill.File{Path: skill.FileName, Data: []byte(document)})
	for _, file := range bundled {
		files = append(files, file.File)
	}

	bundle, err := skill.NewBundle(files, name)
	return bundle, dropped, err
}

func frontmatter(w wording, r *record.Record, name string) string {
	job := plainLine(r.Request(), 240)
	if r.Title != "" {
		job = plainLine(r.Title, 100) + ": " + job
	}

	const layout = "---\nname: %s\ndescription: %q\nmetadata:\n  %s: \"true\"\n  %s: %q\n  %s: %q\n---\n"
	return fmt.Sprintf(layout, yamlName(name), fmt.Sprintf(w.description, job), draftKey, conversationKey, plainLine(r.ID, 200), hashKey, r.Hash)
}

// plainLine returns s as one line, with no markup and no frontmatter delimiter.
func plainLine(s string, limit int) string {
	s = s[:min(len(s), 8*limit)]
	s = strings.NewReplacer("<", "", ">", "", "`", "", `"`, "'", "](", "] (").Replace(strings.ToValidUTF8(s, ""))
	for strings.Contains(s, "---") {
		s = strings.ReplaceAll(s, "---", "-")
	}
	return text.Inert(s, limit)
}
