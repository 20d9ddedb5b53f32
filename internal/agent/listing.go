package agent

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// A Listing is how an agent finds skills and lists them to its model.
type Listing struct {
	Depth      int  // how many levels of folders it searches
	DotFolders bool // it enters folders whose names start with a dot
	UserFirst  bool // it prefers the user's skills to the project's
	Plugins    bool // it lists the skills of Claude Code plugins too

	Above Reach // how far above its working folder it looks for skill folders

	OwnSkills bool // skills that come with the agent use part of the budget
	NamesOnly bool // it sends no descriptions, however much room there is

	// Build lays out the skills that were found, most preferred first.
	Build func(found []Skill, session Session) ListingResult
}

// A Reach is how far up an agent looks.
type Reach int

// The reaches. The zero value looks only in the working folder.
const (
	UpToRepository       Reach = iota + 1 // outside a git repository, not at all
	UpToRepositoryOrHome                  // outside one, up to the home folder
)

// A Session is where an agent runs.
type Session struct {
	Root, Home string // Home is empty if only the project is read
	Window     int    // the model's context window, in tokens
}

// A Skill is a skill as an agent finds it on disk.
type Skill struct {
	Folder string // the name of its folder, or PLUGIN:FOLDER
	Path   string // of its SKILL.md; empty for a plugin's skill
	Root   string // the folder of skills that it was found in
	User   bool   // it is the user's, not the project's

	Name, Description, WhenToUse string
	RawDescription               string // with the white space around it
	Lead                         string // the start of its body
	Hidden                       bool   // the model may not invoke it

	BadFrontmatter bool // it is unclosed, or text comes before it
	BOM            bool
	LinkedFile     bool // its SKILL.md is a symbolic link
}

// A ListingResult is the size of a listing, and what was left out of it.
type ListingResult struct {
	Skills       int // how many are listed
	Characters   int // of their lines
	Used, Budget int // in the agent's own unit; Budget is 0 if there is no limit

	Lines    []Line   // what is sent, without the agent's own skills
	Accepted []Skill  // those that the agent recognises, listed or not
	Dropped  []string // listed without a description
	Shadowed []string // hidden by another of the same name
	Note     string
}

// A Line is the text that an agent sends for one skill.
type Line struct {
	Skill Skill
	Text  string
}

// invalid reports whether an agent that parses strictly rejects the skill.
func (s Skill) invalid() bool { return s.Description == "" || s.BadFrontmatter }

// xmlListing lists each name once, as XML, with no limit. A skill without a
// name is left out.
func xmlListing(found []Skill, _ Session) ListingResult {
	const entry = "  <skill>\n    <name>%s</name>\n    <description>%s</description>\n    <location>%s</location>\n  </skill>\n"

	rejected := func(s Skill) bool { return s.invalid() || s.Name == "" }
	result := ListingResult{Accepted: slices.DeleteFunc(slices.Clone(found), rejected)}
	names := map[string]bool{}
	for _, s := range result.Accepted {
		if names[s.Name] {
			result.Shadowed = append(result.Shadowed, s.Name)
			continue
		}

		names[s.Name] = true
		line := fmt.Sprintf(entry, s.Name, s.RawDescription, s.Path)
		result.Lines = append(result.Lines, Line{s, line})
		result.Characters += utf8.RuneCountInString(line)
	}

	result.Skills = len(names)
	result.Used = result.Characters
	return result
}
