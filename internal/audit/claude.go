package audit

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/skill"
)

const (
	claudeBuiltIn     = 6316 // columns that its own skills always take, in 2.1.358
	claudeDescription = 1536
)

// claudeListing keeps every name, then each whole description that still fits.
// The budget is in terminal columns, so a Chinese character counts twice.
func claudeListing(opts Options, window int) Agent {
	claude, _ := agent.Find("claude-code")
	a := Agent{ID: claude.ID, Name: claude.Name, Budget: max(8000, window/100*3), Dropped: []string{}, Shadowed: []string{}}
	if n, _ := strconv.Atoi(os.Getenv("SLASH_COMMAND_TOOL_CHAR_BUDGET")); n > 0 {
		a.Budget = n
	}
	var names []string
	descriptions, seen, used := map[string]string{}, map[string]bool{}, claudeBuiltIn
	escape := strings.NewReplacer("<", "&lt;", ">", "&gt;", "\n", " ")
	read := func(dir string, project bool) {
		children, _ := os.ReadDir(dir) // most folders are absent
		slices.SortStableFunc(children, func(a, b os.DirEntry) int {
			return cmp.Compare(claudeOrder(a.Name()), claudeOrder(b.Name()))
		})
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
			if letters := []rune(description); len(letters) > claudeDescription {
				description = string(letters[:claudeDescription-1]) + "…"
			}
			descriptions[name] = ": " + escape.Replace(description)
			line := "- " + name
			if head.Name != "" && head.Name != name {
				line += " (" + escape.Replace(head.Name) + ")"
			}
			a.Characters += utf8.RuneCountInString(line) + 1
			used += claudeColumns(line) + 1
		}
	}
	if opts.Home != "" && opts.Home != opts.Root {
		read(claude.InHome(opts.Home, claude.User[0]), false)
	}
	read(filepath.Join(opts.Root, claude.Project[0]), true)
	for _, name := range names {
		if columns := claudeColumns(descriptions[name]); used+columns <= a.Budget {
			used += columns
			a.Characters += utf8.RuneCountInString(descriptions[name])
		} else {
			a.Dropped = append(a.Dropped, name)
		}
	}
	a.Listing = used
	return a
}

// claudeOrder is a sort key: case is ignored, and "_" comes before "-".
func claudeOrder(folder string) string {
	return strings.ReplaceAll(strings.ToLower(folder), "_", "!")
}

func claudeColumns(line string) (columns int) {
	for _, r := range line {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Cf, unicode.Cc): // take no room
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
