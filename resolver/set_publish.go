package resolver

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// CheckSet returns what is wrong in a set's manifest. With a Blocking problem
// nobody can use the set. With any other it can be used from its folder, but not published.
func CheckSet(set *skill.Bundle) []skill.Problem {
	_, problems := checkSet(set)
	return problems
}

// MembersOf is for [registry.PublishOptions.MembersOf]. It returns the members
// that are in registries, and refuses a set that would not work on another machine.
func MembersOf(set *skill.Bundle, dir string) ([]skill.Requirement, error) {
	m, problems := checkSet(set)
	if len(problems) > 0 {
		var lines []string
		for _, problem := range problems {
			problem.File = filepath.Join(dir, problem.File)
			lines = append(lines, problem.String())
		}
		return nil, fault.New(fault.InvalidSkill, "%s", strings.Join(lines, "\n")).WithHint("correct that, and publish again")
	}

	var members []skill.Requirement
	for _, name := range slices.Sorted(maps.Keys(m.Skills)) {
		entry := m.Skills[name]
		switch {
		case !entry.Traits().Registry:
		case entry.Location == "":
			members = append(members, skill.Requirement{Name: name, Range: entry.Range})
		default:
			members = append(members, skill.Requirement{Reference: referenceOf(entry)})
		}
	}
	return members, nil
}

// referenceOf spells a registry's entry as [registry.ParseReference] reads it.
func referenceOf(entry manifest.Entry) string {
	switch {
	case strings.Contains(entry.Ref, ":"): // a digest
		return entry.Location + "@" + entry.Ref
	case entry.Ref != "":
		return entry.Location + ":" + entry.Ref
	case entry.Range != "":
		return entry.Location + "@" + entry.Range
	}
	return entry.Location
}

// checkSet returns no manifest if it cannot be read.
func checkSet(set *skill.Bundle) (*manifest.Manifest, []skill.Problem) {
	doc, err := tomldoc.Parse(set.SetManifest())
	if err != nil {
		return nil, []skill.Problem{unreadableSet(err)}
	}

	m, err := manifest.Parse(set.SetManifest())
	if err != nil {
		return nil, []skill.Problem{unreadableSet(err)}
	}

	var problems []skill.Problem
	add := func(at *tomldoc.Value, code, message string) {
		problems = append(problems, skill.Problem{Code: code, File: skill.SetFileName, Line: at.Line(), Message: message, Blocking: code == "set"})
	}

	if sets := doc.Root.Get("sets"); sets != nil {
		add(sets, "set", "a set cannot hold another; name the skills under [skills], or have projects add both sets")
	}

	for _, value := range doc.Root.Get("skills").Table() {
		entry := m.Skills[value.Key]
		switch {
		case strings.EqualFold(value.Key, set.Folder):
			add(value, "set", "the member "+value.Key+" has the set's own name; rename one of them")
		case entry.Credentialed != "":
			add(value, "set", "the address of "+value.Key+" holds a credential; revoke it, and take it out")
		case onThisMachine(entry.Source):
			add(value, "set-local", fmt.Sprintf(`%s is at %s, which others do not have; publish it beside the set, and write %s = "*"`, value.Key, entry.Source, value.Key))
		}
	}

	for i, value := range doc.Root.Get("trust").Table() {
		for _, key := range m.Trust[i].Keys {
			if err := checkSetKey(set, key); err != nil {
				add(value, "set", fmt.Sprintf("cannot use the key for %s: %v", value.Key, err))
			}
		}
	}

	if nested := doc.Root.Get("sets"); nested != nil {
		add(nested, "set", "a set cannot hold another; name its skills under [skills]")
	}
	return m, problems
}

// checkSetKey takes a key's text, or its path in the set.
func checkSetKey(set *skill.Bundle, key string) error {
	data := []byte(key)
	if !strings.Contains(key, "-----BEGIN") {
		name := path.Clean(strings.ReplaceAll(key, `\`, "/"))
		at := slices.IndexFunc(set.Files, func(file skill.File) bool { return file.Path == name })
		if at < 0 {
			return fmt.Errorf("%s is not a public key in the set's folder; copy the .pub file there", key)
		}
		data = set.Files[at].Data
	}

	_, err := registry.ParsePublicKey(data)
	return err
}

func unreadableSet(err error) skill.Problem {
	problem := skill.Problem{Code: "set", File: skill.SetFileName, Message: err.Error(), Blocking: true}
	if at, ok := errors.AsType[*tomldoc.Error](err); ok {
		problem.Line, problem.Message = at.Line, at.Message
	}
	return problem
}

// onThisMachine reports whether a source is a folder, an archive, a folder
// registry or a repository on disk.
func onThisMachine(from origin.Source) bool {
	if from.Location == "" {
		return false
	}

	inFolderRegistry := from.Traits().Registry && from.Host() == ""
	isFileURL := strings.HasPrefix(strings.ToLower(from.Location), "file:")
	return from.Traits().OnDisk || inFolderRegistry || isFileURL || origin.IsPath(from.Location)
}
