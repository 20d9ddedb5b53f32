package skill

import (
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
)

// SetFileName is the file that makes a folder a set, if it has a [set] table
// and the folder has no SKILL.md.
const SetFileName = "shelf.toml"

// IsSet reports whether this is a set: a list of skills and rules that is
// published and versioned like a skill, but that no agent reads. Its name,
// description and version are those of its [set] table.
func (s *Skill) IsSet() bool { return s != nil && s.isSet }

// SetManifest returns the bytes of a set's shelf.toml, or nil for a skill.
func (b *Bundle) SetManifest() []byte {
	if !b.IsSet() {
		return nil
	}

	for _, file := range b.Files {
		if file.Path == SetFileName {
			return file.Data
		}
	}
	return nil
}

// DeclaresSet reports whether the bytes of a shelf.toml have a [set] table.
// One with a syntax error still does, so that reading it names the error.
func DeclaresSet(manifest []byte) bool {
	doc, err := tomldoc.Parse(manifest)
	if err == nil {
		return doc.Root.Get("set") != nil
	}

	for line := range strings.Lines(text.Decode(manifest)) {
		if strings.HasPrefix(strings.TrimSpace(line), "[set]") {
			return true
		}
	}
	return false
}

// parseSet is [Parse] for a set. It reads only the [set] table.
func parseSet(manifest []byte, folder string) (*Skill, error) {
	doc, err := tomldoc.Parse(manifest)
	if err != nil {
		return nil, invalidSet(folder, err)
	}

	table := doc.Root.Get("set")
	table.Table()

	s := &Skill{isSet: true}
	for _, key := range []string{"name", "description", "version"} {
		if value := table.Get(key); value != nil {
			s.Fields = append(s.Fields, Field{Key: key, Text: value.Text(), Line: value.Line(), EndLine: value.Line()})
		}
	}
	if err := doc.Err(); err != nil {
		return nil, invalidSet(folder, err)
	}

	s.Name = strings.TrimSpace(s.Fields.Get("name").Text)
	s.Folder = folderFor(s.Name, folder)
	if !SafeName(s.Name) {
		s.block("set", table.Line(), "[set] needs a name of letters, digits and hyphens, such as name = %q", s.Folder)
	}

	s.Description = strings.TrimSpace(s.Fields.Get("description").Text)
	if s.Description == "" {
		s.block("set", table.Line(), "[set] needs a description, which says who the set is for")
	}

	s.readVersion(nil)
	for i := range s.Problems {
		s.Problems[i].File = SetFileName
	}
	return s, nil
}

func invalidSet(folder string, err error) error {
	return fault.New(fault.BadManifest, "%s:%w", path.Join(folder, SetFileName), err).
		WithHint("correct that line, and run the command again")
}

// setBundle is [NewBundle] for files that have no SKILL.md.
func setBundle(files []File, folder string) (*Bundle, error) {
	for _, file := range files {
		if file.Path != SetFileName || len(file.Data) > MaxDocumentSize || !DeclaresSet(file.Data) {
			continue
		}

		set, err := parseSet(file.Data, folder)
		if err != nil {
			return nil, err
		}
		return &Bundle{Skill: set, Document: SetFileName, Files: files}, nil
	}

	return nil, noSkill(folder)
}

// setFiles returns a set's manifest, and the public keys in its folder that its
// [trust] names. Whoever reads the manifest reports a key that is missing.
func (t *Tree) setFiles(folder *node, manifest []byte) []File {
	files := []File{{Path: SetFileName, Data: manifest}}
	for _, name := range trustedKeyPaths(manifest) {
		if name == SetFileName || checkPath(name) != nil {
			continue
		}

		data, _, err := t.ReadFile(path.Join(folder.Path, name))
		key := text.Decode(data)
		isPublic := strings.Contains(key, "PUBLIC KEY-----") && !strings.Contains(key, "PRIVATE KEY")
		if err == nil && isPublic {
			files = append(files, File{Path: name, Data: data})
		}
	}
	return files
}

// trustedKeyPaths lists, once each, the keys of [trust] that are not written out.
func trustedKeyPaths(manifest []byte) []string {
	doc, err := tomldoc.Parse(manifest)
	if err != nil {
		return nil
	}

	var paths []string
	for _, rule := range doc.Root.Get("trust").Table() {
		keys := []*tomldoc.Value{rule}
		if rule.IsList() {
			keys = rule.Items
		}

		for _, key := range keys {
			if written := key.Text(); !strings.Contains(written, "-----BEGIN") {
				paths = append(paths, path.Clean(strings.ReplaceAll(written, `\`, "/")))
			}
		}
	}

	slices.Sort(paths)
	return slices.Compact(paths)
}

// setManifest returns a folder's shelf.toml if the folder is a set, or else nil.
func (t *Tree) setManifest(folder *node) []byte {
	if folder == nil || folder.children[SetFileName] == nil || t.document(folder) != nil {
		return nil
	}

	data, _, err := t.ReadFile(path.Join(folder.Path, SetFileName))
	if err != nil || !DeclaresSet(data) {
		return nil
	}
	return data
}
