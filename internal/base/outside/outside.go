// Package outside finds the paths by which a skill reaches out of its folder.
// Only the folder is installed, so they lead nowhere afterwards.
//
// Start with [Find]. Skills also quote paths as examples, so ask
// [Reference.Meant] before reporting one.
package outside

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Reference is a path that leaves a skill.
type Reference struct {
	File    string // where it is, relative to the skill
	Line    int
	Written string // as the file spells it
	Target  string // from the skill's folder, or from the plugin's if InPlugin

	InPlugin bool // it starts at ${CLAUDE_PLUGIN_ROOT}, which is set only in a plugin
	Link     bool // it is the destination of a Markdown link
	Certain  bool // its form alone shows that it is no example
}

// An Exists reports whether the skill's source has a file, given its path from the skill's folder.
type Exists func(target string) bool

// OnDisk is the [Exists] of the skill in dir.
func OnDisk(dir string) Exists {
	return func(target string) bool {
		info, err := os.Stat(filepath.Join(dir, filepath.FromSlash(target)))
		return err == nil && !info.IsDir()
	}
}

// Sibling returns the folder beside the skill that the path leads into, or "".
func (r Reference) Sibling() string {
	// Agents' folders are called skills too, so the long way round works once installed.
	rest, found := strings.CutPrefix(r.Target, "../../skills/")
	if !found {
		rest, found = strings.CutPrefix(r.Target, "../")
	}

	name, _, deeper := strings.Cut(rest, "/")
	isFile := !deeper && path.Ext(name) != ""
	if !found || r.InPlugin || name == ".." || isFile {
		return ""
	}
	return name
}

// Meant tells a path that the skill uses from an example. Unless its form
// decides, it has to lead to something in the source. exists may be nil.
func (r Reference) Meant(exists Exists) bool {
	if r.Certain || exists == nil {
		return r.Certain
	}

	if r.InPlugin {
		roots := []string{"..", "../..", "../../.."}
		return slices.ContainsFunc(roots, func(root string) bool { return exists(path.Join(root, r.Target)) })
	}

	sibling := r.Sibling()
	intoSibling := sibling != "" && path.Base(r.Target) != sibling
	return exists(r.Target) || (intoSibling && exists("../"+sibling+"/"+document))
}

// Missing keeps the references that are meant, and that lead into none of the
// skills which will be installed beside this one.
func Missing(references []Reference, exists Exists, isBeside func(skill string) bool) []Reference {
	return slices.DeleteFunc(slices.Clone(references), func(r Reference) bool {
		sibling := r.Sibling()
		return (sibling != "" && isBeside(sibling)) || !r.Meant(exists)
	})
}

// Advice tells the skill's author how to mend the path.
func (r Reference) Advice() string {
	if r.InPlugin {
		return "the variable is set only in a plugin, so put the file in the skill, and give its path from there"
	}
	if sibling := r.Sibling(); sibling != "" {
		return "if " + sibling + " is a skill, name it in shelf.requires; else copy the file into the skill"
	}
	return "copy the file into the skill, or make a symbolic link to it there"
}

// List names the first few paths, each once, with where it is written.
func List(references []Reference) string {
	var places []string
	seen := map[string]bool{}
	for _, r := range references {
		if !seen[r.Target] {
			seen[r.Target] = true
			places = append(places, fmt.Sprintf("%s (%s:%d)", r.Written, r.File, r.Line))
		}
	}
	return secret.Redact(text.Line(text.Some(places, 5)))
}
