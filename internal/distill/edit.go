package distill

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/builtin"
	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/internal/guard"
	"github.com/shelf-skills/shelf/internal/linediff"
	"github.com/shelf-skills/shelf/internal/rank"
	"github.com/shelf-skills/shelf/skill"
)

// An edit stays small enough to review at a glance.
const (
	editTokens = 400
	editItems  = 6
)

// A source is a skill that is written in the project, not installed from elsewhere.
type source struct {
	*skill.Skill
	dir string
}

// sources finds them in skills/ and in the agents' folders. root has no links in it.
func sources(root string, fetched []string) ([]source, error) {
	ix, err := index.Open(root)
	if err != nil {
		return nil, err
	}
	catalog, err := ix.Scan()
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, entry := range catalog.Skills {
		if !slices.Contains(fetched, entry.Name) && entry.Name != builtin.Name {
			dirs = append(dirs, entry.Dir)
		}
	}
	if tree, err := skill.OpenDir(filepath.Join(root, skillsFolder)); err == nil { // most projects have none
		for _, found := range tree.Skills() {
			dirs = append(dirs, filepath.Join(root, skillsFolder, found.Dir))
		}
	}
	var all []source
	for _, dir := range dirs {
		file, err := fsx.ResolveWithin(root, filepath.Join(dir, skill.FileName))
		if err != nil || filepath.Base(file) != skill.FileName {
			continue
		}
		if head, err := skill.ReadHead(file); err == nil {
			all = append(all, source{head, filepath.Dir(file)})
		}
	}
	return all, nil
}

// closest picks the skill that the conversation used, else one on the same subject.
func closest(all []source, ev *evidence.Evidence, draft Draft) (source, bool) {
	docs := make([]rank.Document, len(all))
	for i, s := range all {
		docs[i] = rank.Document{Title: s.Folder, Summary: s.Description}
	}
	subject := draft.Name + " " + gist(ev.Title) + " " + request(ev)
	var ranked []source
	for _, match := range rank.Build(docs).Search(subject) {
		ranked = append(ranked, all[match.Doc])
	}
	for _, s := range slices.Concat(ranked, all) {
		if slices.Contains(ev.Skills, s.Folder) || slices.Contains(ev.Skills, s.Name) || s.Folder == slug(draft.Name) {
			return s, true
		}
	}
	// A close match has most of its name in the subject, and most of the subject in its description.
	for _, s := range ranked[:min(3, len(ranked))] {
		if shared(s.Folder, subject) > 0.6 && shared(subject, s.Folder+" "+s.Description) >= 0.5 {
			return s, true
		}
	}
	return source{}, false
}

// shared is the part of s's keywords that other has, in any inflection.
func shared(s, other string) float64 {
	words, ix := keywords(s), rank.Build([]rank.Document{{Summary: other}})
	found := 0
	for _, word := range words {
		found += len(ix.Search(word))
	}
	return float64(found) / float64(max(1, len(words)))
}

func letters(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(s), notInWord), " ")
}

// planEdit adds to a skill the best of what it does not say yet.
func planEdit(root string, target source, ev *evidence.Evidence, draft Draft) (*Result, error) {
	bundle, err := skill.Load(target.dir)
	if err != nil {
		return nil, err
	}
	var known strings.Builder
	var before []byte
	for _, file := range bundle.Files {
		if file.Path == bundle.Document {
			before = file.Data
		}
		if strings.HasSuffix(file.Path, ".md") {
			known.WriteString(letters(string(file.Data)) + " ")
		}
	}
	file := filepath.Join(target.dir, bundle.Document)
	if !utf8.Valid(before) || bytes.IndexByte(before, 0) >= 0 {
		return nil, fault.New("encoding", "%s is not UTF-8, so it cannot be edited", file).
			WithHint("save it as UTF-8, or make a new skill with --force")
	}
	w := wordingFor(ev.Chinese)
	news, _ := fit(slices.DeleteFunc(w.items(ev, draft), func(it item) bool {
		return it.section == stepsSection && len(draft.Rules)+len(draft.Pitfalls) > 0 || // the skill has its own procedure
			strings.Contains(known.String(), letters(it.gist))
	}), editTokens, editItems)
	if len(news) == 0 {
		return &Result{Outcome: None, Reason: target.Folder + " already says what this conversation shows"}, nil
	}
	var lines strings.Builder
	for _, it := range news {
		if it.section == verificationSection {
			it.text = w.verification + w.colon + it.text
		}
		lines.WriteString(it.listed("- "))
	}
	after := appendUnder(string(before), "## "+w.learned, disarm(lines.String()))
	relative, err := filepath.Rel(root, file)
	if err != nil {
		return nil, err
	}
	relative = filepath.ToSlash(relative)
	return &Result{
		Outcome: Edit, Name: target.Folder, Path: target.dir,
		Diff: linediff.Unified("a/"+relative, "b/"+relative, string(before), after),
		edit: guard.Change{Path: file, Data: []byte(after), IfHash: guard.Hash(before), Conversation: ev.Conversation, Reason: "distilled"},
	}, nil
}

// appendUnder adds lines at the end of a document, in its own line endings,
// with the heading unless that is its last already.
func appendUnder(document, heading, lines string) string {
	if last := strings.LastIndex(document, "\n#"); last < 0 || !strings.HasPrefix(document[last+1:], heading) {
		lines = "\n" + heading + "\n\n" + lines
	}
	if !strings.HasSuffix(document, "\n") {
		lines = "\n" + lines
	}
	if strings.Contains(document, "\r\n") {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	return document + lines
}
