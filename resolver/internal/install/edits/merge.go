package edits

import (
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/skill"
)

// A Merged is a merged skill.
type Merged struct {
	Files     []skill.File      // sorted by path
	Extras    map[string]string // where each of the extras goes
	Conflicts []string          // sorted paths, as they were before the merge
}

// Merge merges what ours changed of base into theirs, which label names. extras
// are the paths of whatever else our folder holds, such as links.
func Merge(base, ours, theirs []skill.File, extras []string, label string) Merged {
	result := Merged{Extras: map[string]string{}}
	old, mine, merged := ByPath(base), ByPath(ours), ByPath(theirs)
	upstream := map[string]bool{}
	for _, name := range Changed(base, theirs) {
		upstream[name] = true
	}

	var homeless []*skill.File // ours, which the new version has no place for
	for _, name := range Changed(base, ours) {
		our, their, clean := mine[name], merged[name], !upstream[name]
		switch {
		case our == nil:
			clean = clean || their == nil
			if clean {
				delete(merged, name)
			}
		case their == nil:
			homeless = append(homeless, our)
			clean = clean || fsx.InPrivatePath(name) // such a file is the user's, whatever a version held
		default:
			var file *skill.File
			file, clean = mergeFile(old[name], our, their, label)
			if file != nil {
				merged[name] = file
			} else {
				homeless = append(homeless, our)
			}
		}

		if !clean {
			result.Conflicts = append(result.Conflicts, name)
		}
	}

	names := newNames(slices.Collect(maps.Keys(merged)), slices.AppendSeq(slices.Clone(extras), maps.Keys(mine)))
	settle := func(name string) string {
		free := names.free(name, merged[name] != nil)
		if free != name {
			result.Conflicts = append(result.Conflicts, name)
		}
		return free
	}

	for _, file := range homeless {
		result.Files = append(result.Files, skill.File{Path: settle(file.Path), Exec: file.Exec, Data: file.Data})
	}

	for _, extra := range extras {
		result.Extras[extra] = settle(extra)
	}

	for _, file := range merged {
		result.Files = append(result.Files, *file)
	}

	slices.SortFunc(result.Files, func(a, b skill.File) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(result.Conflicts)
	result.Conflicts = slices.Compact(result.Conflicts)
	return result
}

// mergeFile returns nil where one file cannot hold both sides. base is nil if both added it.
func mergeFile(base, ours, theirs *skill.File, label string) (_ *skill.File, clean bool) {
	file := *theirs
	if base == nil {
		base = &skill.File{}
	}
	if KeepsModes && ours.Exec != base.Exec {
		file.Exec = ours.Exec
	}

	switch {
	case SameData(ours.Data, theirs.Data), base.Path != "" && SameData(ours.Data, base.Data):
	case linediff.IsText(base.Data) && linediff.IsText(ours.Data) && linediff.IsText(theirs.Data):
		text, conflicts := linediff.Merge(string(base.Data), string(ours.Data), string(theirs.Data), linediff.OurLabel, label)
		file.Data = []byte(text)
		return &file, conflicts == 0
	case base.Path != "" && SameData(theirs.Data, base.Data):
		file.Data = ours.Data
	default:
		return nil, false
	}

	return &file, true
}

// names finds room for our files among the new version's, on any file system.
type names struct {
	arriving map[string]string // folded path to spelling, of what our folder lacked; a folder's ends in "/"
	used     map[string]bool   // folded paths of either side
	moved    map[string]string
}

func newNames(merged, ours []string) *names {
	n := &names{arriving: map[string]string{}, used: map[string]bool{}, moved: map[string]string{}}
	had := map[string]bool{}
	for _, name := range ours {
		for suffix := ""; name != "."; name, suffix = path.Dir(name), "/" {
			had[name+suffix], n.used[fold(name)] = true, true
		}
	}

	for _, name := range merged {
		for suffix := ""; name != "."; name, suffix = path.Dir(name), "/" {
			n.used[fold(name)] = true
			if !had[name+suffix] {
				n.arriving[fold(name)] = name + suffix
			}
		}
	}
	return n
}

// free returns name, with ".mine" after the first part of it that is taken.
func (n *names) free(name string, taken bool) string {
	for end := range len(name) + 1 {
		if end < len(name) && name[end] != '/' {
			continue
		}

		part := name[:end]
		if n.arriving[fold(part)] == "" && (!taken || part != name) {
			continue
		}

		if n.moved[part] == "" {
			aside := part + ".mine"
			for n.used[fold(aside)] {
				aside += ".mine"
			}
			n.moved[part], n.used[fold(aside)] = aside, true
		}
		return n.moved[part] + name[end:]
	}
	return name
}

func fold(name string) string { return strings.ToLower(strings.ToUpper(norm.NFC.String(name))) }
