package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/shelf-skills/shelf/internal/agent/claudeconfig"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// ClaudeCode is the ID of Claude Code.
const ClaudeCode = "claude-code"

// claudeSkills is Claude Code's skill folder, which several other agents read too.
const claudeSkills = ".claude/skills"

// Claude Code's limits, as of version 2.1.358.
const (
	claudeOwnSkills   = 6314 // columns of the listing that its own skills take
	claudeDescription = 1536 // characters of one description
	claudeMemoryLines = 200
	claudeMemoryBytes = 25_000
)

func claudeCode() Agent {
	const dir, env = ".claude", "CLAUDE_CONFIG_DIR"
	const hook = `{"hooks":[{"type":"command","command":"` + HookCommand + `"}]}`

	return Agent{
		ID:        ClaudeCode,
		Name:      "Claude Code",
		Project:   []string{claudeSkills},
		User:      []string{claudeSkills},
		ConfigDir: dir,
		ConfigEnv: env,

		Listing:      &Listing{Depth: 1, Above: UpToRepositoryOrHome, DotFolders: true, UserFirst: true, Plugins: true, OwnSkills: true, Build: claudeListing},
		Instructions: claudeInstructions,
		Setup: []SetupFile{
			{Path: ".mcp.json", JSON: mcpServersEntry()},
			{Path: ".claude/settings.json", JSON: []JSONEntry{
				{Path: []string{"hooks", "SessionStart"}, Value: hook},
				{Path: []string{"hooks", "UserPromptSubmit"}, Value: hook},
			}},
		},
		Transcripts: []Store{{Env: env, Dir: dir, Path: "projects", Layout: ClaudeLayout}},
		Program:     Program{Name: "claude", Protocol: ClaudePrint},
	}
}

// ClaudeConfig says where Claude Code's settings and plugins are. With no home,
// only the project's are read.
func ClaudeConfig(root, home string) claudeconfig.Dirs {
	dirs := claudeconfig.Dirs{Project: root}
	if home != "" {
		dirs.User = claudeCode().InHome(home, ".claude")
	}
	return dirs
}

// claudeListing keeps every name, then each whole description that still fits.
// The budget is in terminal columns, so a Chinese character counts twice.
func claudeListing(found []Skill, session Session) ListingResult {
	settings := ClaudeConfig(session.Root, session.Home).Settings()
	result := ListingResult{Accepted: found, Used: claudeOwnSkills, Budget: claudeBudget(session.Window, settings)}

	var described []int // positions in Lines
	taken := map[string]bool{}
	names := newClaudeNames(found)
	for _, s := range found {
		if claudeReserves(s.Folder) {
			result.Shadowed = append(result.Shadowed, s.Folder)
			continue
		}

		if taken[s.Folder] {
			result.Shadowed = append(result.Shadowed, s.Folder)
			result.Note = "A user-level skill wins over the project's of the same name"
			continue
		}

		taken[s.Folder] = true
		result.Used -= claudeReplaced(s.Folder)
		label := names.label(s)
		override := settings.Overrides[s.Folder]
		if s.Hidden || override == "off" || override == "user-invocable-only" {
			continue
		}

		line := "- " + label
		result.Skills++
		result.Characters += utf8.RuneCountInString(line) + 1
		result.Used += claudeColumns(line) + 1
		if override != "name-only" {
			described = append(described, len(result.Lines))
		}
		result.Lines = append(result.Lines, Line{s, line + "\n"})
	}

	for _, i := range described {
		line := &result.Lines[i]
		s := line.Skill
		description := claudeEntry(s, cmp.Or(settings.MaxDescription, claudeDescription))
		columns := claudeColumns(description)
		if result.Used+columns > result.Budget {
			result.Dropped = append(result.Dropped, s.Folder)
			continue
		}

		line.Text = strings.TrimSuffix(line.Text, "\n") + description + "\n"
		result.Characters += utf8.RuneCountInString(description)
		result.Used += columns
	}
	return result
}

func claudeBudget(window int, settings claudeconfig.Settings) int {
	if n, _ := strconv.Atoi(os.Getenv("SLASH_COMMAND_TOOL_CHAR_BUDGET")); n > 0 {
		return n
	}

	const usualFraction = 0.01
	return int(float64(max(8000, window/100*3)) * cmp.Or(settings.BudgetFraction, usualFraction) / usualFraction)
}

func claudeEntry(s Skill, limit int) string {
	description := cmp.Or(s.Description, s.Lead)
	if s.WhenToUse != "" {
		description += " - " + s.WhenToUse
	}
	if limit > 0 {
		description = text.Clip(description, limit)
	}
	return ": " + claudeEscape(description)
}

// claudeEscape also turns each run of line breaks and invisible characters into one space.
func claudeEscape(s string) string {
	invisible := func(r rune) bool {
		return unicode.IsControl(r) || (r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp))
	}

	s = strings.Join(strings.FieldsFunc(s, invisible), " ")
	return strings.ReplaceAll(strings.ReplaceAll(s, "<", "&lt;"), ">", "&gt;")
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

// claudeInstructions loads AGENTS.md only where there is no CLAUDE.md.
func claudeInstructions(l InstructionLoader) {
	load := func(files ...InstructionFile) {
		for _, file := range files {
			l.AddWithImports(file, Imports{Hops: 4, DropComments: true})
		}
	}

	user := l.UserFile(".claude/CLAUDE.md")
	load(user)
	load(l.UserRules(".claude/rules")...)

	hasClaudeFile := false
	for _, dir := range l.Ancestors() {
		for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"} {
			load(l.ProjectFile(dir, name))

			// The user's file lies above most projects, and does not turn AGENTS.md off.
			path := filepath.Join(dir, name)
			if fsx.Exists(path) && fsx.RealPath(path) != user.Path {
				hasClaudeFile = true
			}
		}
		load(l.ProjectRules(dir, ".claude/rules")...)
	}

	if !hasClaudeFile {
		for _, dir := range l.Ancestors() {
			load(l.ProjectFile(dir, "AGENTS.md"))
		}
	}

	l.Add(claudeMemory(l))
}

// claudeMemory reads as much of Claude Code's own memory index as it loads.
func claudeMemory(l InstructionLoader) InstructionFile {
	repository := l.Repository()
	top, root := repository[0], repository[len(repository)-1]

	enabled := ClaudeConfig(root, l.Home()).Settings().AutoMemory
	offInSettings := enabled != nil && !*enabled
	if offInSettings || os.Getenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY") == "1" {
		return InstructionFile{}
	}

	// Worktrees share the memory of the main checkout.
	link, _ := fsx.ReadFile(filepath.Join(top, ".git"), 4096)
	checkout, _, isWorktree := strings.Cut(strings.TrimPrefix(string(link), "gitdir: "), "/.git/worktrees/")
	if isWorktree {
		if !filepath.IsAbs(checkout) {
			checkout = filepath.Join(top, checkout)
		}
		top = fsx.RealPath(checkout)
	}

	file := l.UserFile(".claude/projects/" + ClaudeSlug(top) + "/memory/MEMORY.md")
	lines := strings.SplitAfterN(file.Text, "\n", claudeMemoryLines+1)
	lines = lines[:min(len(lines), claudeMemoryLines)]
	file.Text = firstBytes(strings.Join(lines, ""), claudeMemoryBytes)
	return file
}

// ClaudeSlug is the name that Claude Code gives a project's folder in its own
// store. It has one character for each UTF-16 unit, as in JavaScript.
func ClaudeSlug(dir string) string {
	var slug []byte
	for _, unit := range utf16.Encode([]rune(dir)) {
		isLetter := ('a' <= unit && unit <= 'z') || ('A' <= unit && unit <= 'Z')
		isDigit := '0' <= unit && unit <= '9'
		if !isLetter && !isDigit {
			unit = '-'
		}
		slug = append(slug, byte(unit))
	}
	return string(slug)
}
