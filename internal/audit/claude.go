package audit

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/skill"
)

const (
	claudeBuiltIn     = 6400 // characters, roughly, of its own skills
	claudeDescription = 1536
)

// claudeListing keeps every name, then whole descriptions while they fit.
func claudeListing(opts Options, window int) Agent {
	claude, _ := agent.Find("claude-code")
	a := Agent{ID: claude.ID, Name: claude.Name, Budget: max(8000, window/100*3), Dropped: []string{}, Shadowed: []string{}}
	if n, _ := strconv.Atoi(os.Getenv("SLASH_COMMAND_TOOL_CHAR_BUDGET")); n > 0 {
		a.Budget = n
	}
	var names []string
	sizes, seen := map[string]int{}, map[string]bool{}
	escape := strings.NewReplacer("<", "&lt;", ">", "&gt;", "\n", " ")
	read := func(dir string, project bool) {
		children, _ := os.ReadDir(dir) // most folders are absent
		for _, child := range children {
			name := child.Name()
			path := filepath.Join(dir, name, skill.FileName)
			if project {
				if resolved, err := fsx.Resolve(path); err != nil || !fsx.Within(opts.Root, resolved) {
					continue
				}
			}
			head, err := skill.ReadHead(path)
			if err != nil {
				continue
			}
			if seen[name] {
				a.Shadowed = append(a.Shadowed, name)
				continue
			}
			seen[name] = true
			if head.Hidden {
				continue
			}
			description := cmp.Or(head.Description, head.Lead)
			if head.WhenToUse != "" {
				description += " - " + head.WhenToUse
			}
			names = append(names, name)
			sizes[name] = len(": ") + min(utf8.RuneCountInString(escape.Replace(description)), claudeDescription)
			a.Characters += utf8.RuneCountInString("- " + name + "\n")
			if head.Name != "" && head.Name != name {
				a.Characters += utf8.RuneCountInString(" (" + head.Name + ")")
			}
		}
	}
	if opts.Home != "" && opts.Home != opts.Root {
		read(claude.InHome(opts.Home, claude.User[0]), false)
	}
	read(filepath.Join(opts.Root, claude.Project[0]), true)
	for _, name := range names {
		if claudeBuiltIn+a.Characters+sizes[name] <= a.Budget {
			a.Characters += sizes[name]
		} else {
			a.Dropped = append(a.Dropped, name)
		}
	}
	a.Listing = claudeBuiltIn + a.Characters
	return a
}
