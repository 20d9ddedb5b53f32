package agent

import "strings"

// An InstructionFile is a file such as AGENTS.md. The zero value is one that
// is missing or cannot be read, so cmp.Or picks the first that exists.
type InstructionFile struct {
	Path   string // with links resolved
	Text   string
	Within string // the folder that its imports must stay in, if any
}

// Imports is how an agent follows @path lines in an instruction file.
type Imports struct {
	Hops         int  // the longest chain that it follows
	DropComments bool // it removes HTML comments
}

// An InstructionLoader reads files for [Agent.Instructions], and records those
// that the agent loads. It keeps a project's links and imports inside the project.
type InstructionLoader interface {
	// Home is the home folder, or "" if only the project is read.
	Home() string
	// Ancestors lists the folders from the top of the file system down to the project.
	Ancestors() []string
	// Repository lists the folders from the top of the repository down to the project.
	Repository() []string

	// UserFile reads a path in the home folder, placed by [Agent.InHome].
	UserFile(path string) InstructionFile
	// ProjectFile reads a path in one of the Ancestors.
	ProjectFile(dir, path string) InstructionFile
	// UserRules and ProjectRules read the Markdown files beneath a folder,
	// except those whose frontmatter ties them to certain paths.
	UserRules(path string) []InstructionFile
	ProjectRules(dir, path string) []InstructionFile

	// Add records that the agent loads a file. An empty one is ignored.
	Add(file InstructionFile)
	// AddWithImports also adds the files that it imports.
	AddWithImports(file InstructionFile, imports Imports)
}

func firstBytes(s string, limit int) string {
	return strings.ToValidUTF8(s[:min(len(s), limit)], "")
}
