// Package replay works out what an agent wrote into files, from its recorded
// tool calls. It runs no command and touches no file.
//
// Start with [New]. For each call, in order, call [Replay.MoveTo] and then
// [Replay.Shell], [Replay.Edit] or [Replay.View]. [Replay.Files] is the result.
package replay

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// MaxFile is the most that is kept of one file, in bytes.
const MaxFile = 1 << 20

const (
	maxAllFiles = 16 << 20
	maxWork     = 1 << 30 // bytes searched or copied
)

// Gap stands where a part of a text was left out.
const Gap = "\n[…]\n"

// A Call is one use of a tool, as it was recorded.
type Call struct {
	Tool    string
	Command string // of a shell call
	Path    string // of an edit or a view
	Input   string // of an edit: JSON, a patch or a passage
	Output  string
	Shown   string // a file's text as it was read, or the JSON result of an edit
	Partial bool   // a view of some lines only
}

// A File is a file that the agent wrote or changed, as it finally stood.
type File struct {
	Path    string // cleaned; absolute where the agent's folder is known
	Line    int    // of its last change
	Created bool   // the conversation made it (it was not there before, as far as the transcript shows)
	Whole   bool   // Content is the whole file; otherwise only the passages that were written, in order, joined by Gap
	Content string

	Passages string // of a Whole file that was there before: what the agent wrote into it
}

// A fileState is what is known of one file at some point of a replay.
type fileState struct {
	whole   bool
	text    string // the file, if whole
	written string // the agent's passages
	created bool
	line    int
	order   int // of its last change; 0 if it was only read
}

// A Replay applies a conversation's calls, in order, to the files that it knows.
type Replay struct {
	files   map[string]*fileState
	existed map[string]bool // files that were there before, and were removed
	dir     string
	line    int
	changes int
	work    int    // bytes searched or copied
	canvas  string // the document that ChatGPT has open

	shorten   func(text string, limit int) string
	overLimit func(line int)
}

// New starts a replay. shorten cuts a text that is over [MaxFile], and overLimit
// is told the line of each call whose effect was not kept in full.
func New(shorten func(text string, limit int) string, overLimit func(line int)) *Replay {
	return &Replay{files: map[string]*fileState{}, existed: map[string]bool{}, shorten: shorten, overLimit: overLimit}
}

// MoveTo sets the transcript's line of the next call, and the folder that it ran
// in: callDir, which may be empty or relative to the conversation's dir.
func (r *Replay) MoveTo(line int, dir, callDir string) {
	r.line = line
	r.dir = slashed(dir)
	if callDir != "" {
		r.dir = r.resolve(callDir)
	}
}

// Files returns the files that were changed, in order of last change.
func (r *Replay) Files() []File {
	var files []File
	latestFirst := slices.SortedFunc(maps.Keys(r.files), func(a, b string) int { return cmp.Compare(r.files[b].order, r.files[a].order) })
	room := maxAllFiles
	for _, name := range latestFirst {
		f := r.files[name]
		if f.order == 0 {
			break
		}

		file := File{Path: name, Line: f.line, Created: f.created, Whole: f.whole, Content: f.written}
		if f.whole {
			file.Content = f.text
		}

		if len(file.Content) > room {
			file.Whole, file.Content = false, ""
			r.overLimit(f.line)
		}

		if file.Whole && !file.Created {
			file.Passages = f.written
		}

		room -= len(file.Content)
		files = append(files, file)
	}

	slices.Reverse(files)
	return files
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
