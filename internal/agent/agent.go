// Package agent holds what shelf knows about each coding agent.
//
// Start with [Agent], which lists the facts, and [All], the table. Each agent
// is one file here and one row there. Other packages ask an Agent what it has,
// and a fact that is left out means "not known", never another agent's value.
package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Folders that shelf installs into, relative to the project or the home folder.
const (
	Listed  = ".agents/skills" // read by most agents
	Shelved = ".shelf/skills"  // read by none
)

// An Agent is a program that loads skills. ID, Name, Project and User are required.
type Agent struct {
	ID   string // as written in the manifest
	Name string

	// Project and User are the folders it reads, slash-separated and relative
	// to the project and the home folder. Where Listed is not among them,
	// shelf links skills into the first.
	Project, User []string

	// ConfigDir is its folder in the home folder. The variable ConfigEnv moves it.
	ConfigDir, ConfigEnv string
	// XDGDir is its folder in ~/.config, if XDG_CONFIG_HOME moves it.
	XDGDir string
	// HomeEnv is a variable that replaces the whole home folder for it.
	HomeEnv string

	NoLinks bool // it skips a linked skill folder, so it gets a copy

	Listing      *Listing                // how it lists skills to its model; nil if not known
	Instructions func(InstructionLoader) // loads the files that it reads at the start of a conversation
	Setup        []SetupFile             // what shelf setup writes for it
	Transcripts  []Store                 // where it keeps conversations
	Program      Program                 // how shelf runs it as a model
}

// InHome places a slash-separated path of the agent's under the user's home
// folder, or wherever its environment variable has moved it.
func (a Agent) InHome(home, path string) string {
	rest, ok := strings.CutPrefix(path+"/", a.ConfigDir+"/")
	if moved := os.Getenv(a.ConfigEnv); ok && moved != "" {
		return filepath.Join(moved, filepath.FromSlash(rest))
	}

	followsXDG := a.XDGDir != "" && strings.HasPrefix(path+"/", ".config/"+a.XDGDir+"/")
	if moved := os.Getenv("XDG_CONFIG_HOME"); followsXDG && filepath.IsAbs(moved) {
		return filepath.Join(moved, filepath.FromSlash(strings.TrimPrefix(path, ".config/")))
	}

	return filepath.Join(cmp.Or(os.Getenv(a.HomeEnv), home), filepath.FromSlash(path))
}

// readsListedIn reports whether the agent reads Listed in the user's real home folder.
func (a Agent) readsListedIn(home string) bool {
	return slices.Contains(a.User, Listed) && a.InHome(home, Listed) == filepath.Join(home, Listed)
}

// LinkDir is the folder under root where the agent needs its own entry for
// each skill, or "" if it reads Listed. With user set, root is the home folder.
func (a Agent) LinkDir(root string, user bool) string {
	switch {
	case user && !a.readsListedIn(root):
		return a.InHome(root, a.User[0])
	case !user && !slices.Contains(a.Project, Listed):
		return filepath.Join(root, filepath.FromSlash(a.Project[0]))
	}
	return ""
}
