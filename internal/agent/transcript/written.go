package transcript

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// A WrittenFile is a file that the agent wrote or changed, as it finally stood.
type WrittenFile struct {
	Path    string // cleaned; absolute where the agent's folder is known
	Line    int    // of its last change
	Created bool   // the conversation made it (it was not there before, as far as the transcript shows)
	Whole   bool   // Content is the whole file; otherwise only the passages that were written, in order, joined by Gap
	Content string

	Passages string // of a Whole file that was there before: what the agent wrote into it
}

// WrittenFiles replays the changes that took effect, and returns the files in
// order of last change. Paths have forward slashes, and are untrusted.
//
// A file keeps at most 1 MiB, and all keep 16 MiB, the latest first. One that is
// cut is not Whole, and [Conversation.Skipped] says so.
func (c *Conversation) WrittenFiles() []WrittenFile { return c.replay().result }

// A fileState is what is known of one file at some point of a replay.
type fileState struct {
	whole   bool
	text    string // the file, if whole
	written string // the agent's passages
	created bool
	line    int
	order   int // of its last change; 0 if it was only read
}

// A replay applies a conversation's calls, in order, to the files that it knows.
type replay struct {
	files   map[string]*fileState
	existed map[string]bool // files that were there before, and were removed
	dir     string
	line    int
	changes int
	work    int    // bytes searched or copied
	canvas  string // the document that ChatGPT has open

	result    []WrittenFile
	overLimit lineList
}

func (c *Conversation) replay() *replay {
	r := &replay{files: map[string]*fileState{}, existed: map[string]bool{}}
	resultsOptional := slices.Contains([]string{"cursor", "text", "chatgpt", "claude-ai"}, c.Format)

	for _, e := range c.Events {
		call := e.Call
		if call == nil {
			continue
		}

		r.line, r.dir = e.Line, slashed(c.Dir)
		if call.dir != "" {
			r.dir = r.resolve(call.dir)
		}

		done := call.Outcome == Succeeded || (call.Outcome == Unfinished && resultsOptional)
		stoppedPartWay := (call.Outcome == Failed && call.ExitCode != 0) || (call.Outcome == Unfinished && call.Output != "")
		switch {
		case call.Action == Run && (done || stoppedPartWay):
			r.shell(call, !done)
		case call.Action == Edit && done:
			r.edit(call)
		case call.Action == View && done && call.Path != "":
			r.view(call)
		}
	}

	r.collect()
	return r
}

func (r *replay) collect() {
	latestFirst := slices.SortedFunc(maps.Keys(r.files), func(a, b string) int { return cmp.Compare(r.files[b].order, r.files[a].order) })
	room := maxAllFiles
	for _, name := range latestFirst {
		f := r.files[name]
		if f.order == 0 {
			break
		}

		file := WrittenFile{Path: name, Line: f.line, Created: f.created, Whole: f.whole, Content: f.written}
		if f.whole {
			file.Content = f.text
		}

		if len(file.Content) > room {
			file.Whole, file.Content = false, ""
			r.overLimit.add(f.line)
		}

		if file.Whole && !file.Created {
			file.Passages = f.written
		}

		room -= len(file.Content)
		r.result = append(r.result, file)
	}

	slices.Reverse(r.result)
}

// slashed gives a Windows path forward slashes, whichever system reads it.
func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

func isAbsolute(name string) bool {
	return hasAnyPrefix(name, "/", "~", "$") || (len(name) > 2 && name[1:3] == ":/")
}

// resolve gives the one name under which a file is known.
func (r *replay) resolve(name string) string {
	name = path.Clean(slashed(name))
	if !isAbsolute(name) {
		name = path.Join(r.dir, name)
	}
	if isAbsolute(name) || r.files[name] != nil {
		return name
	}

	// With no folder on record, a command may still name a file that a tool wrote.
	matches := r.matching(func(known string) bool { return isAbsolute(known) && strings.HasSuffix(known, "/"+name) })
	if len(matches) == 1 {
		return matches[0]
	}
	return name
}

// matching lists the known files that pass a test, in order of name.
func (r *replay) matching(test func(name string) bool) []string {
	const costOfTest = 256

	if !r.afford(len(r.files) * costOfTest) {
		return nil
	}

	var names []string
	for name := range r.files {
		if test(name) {
			names = append(names, name)
		}
	}

	slices.Sort(names)
	return names
}

// afford bounds the time of a replay, since each small edit copies its file.
func (r *replay) afford(bytes int) bool {
	r.work += bytes
	if r.work > maxReplayWork {
		r.overLimit.add(r.line)
		return false
	}
	return true
}

func (r *replay) file(name string) *fileState {
	if r.files[name] == nil {
		r.files[name] = &fileState{}
	}
	return r.files[name]
}

// changed stamps a file that was just changed, and keeps it within the limit.
func (r *replay) changed(f *fileState) {
	r.changes++
	f.line, f.order = r.line, r.changes

	if len(f.text) > maxFile || len(f.written) > maxFile {
		f.whole, f.text, f.written = false, "", clip(f.written, maxFile)
		r.overLimit.add(r.line)
	}
}

// saw takes the whole text of a file as a tool showed it.
func (r *replay) saw(name, text string) {
	f := r.file(name)
	if len(text) > maxFile {
		return
	}
	if f.created {
		f.written = text
	}

	f.whole, f.text = true, text
}

func (r *replay) write(name, text string) *fileState {
	isNew := r.files[name] == nil && !r.existed[name]
	f := r.file(name)
	f.whole, f.text, f.written, f.created = true, text, text, f.created || isNew
	r.changed(f)
	return f
}

func (r *replay) appendTo(name, text string) *fileState {
	return r.change(name, text, func(old string) (string, bool) { return old + text, true })
}

// change applies an edit to a file. Where it does not apply, the passage that it
// wrote is kept after the others.
func (r *replay) change(name, passage string, apply func(string) (string, bool)) *fileState {
	f := r.file(name)
	defer r.changed(f)
	if !r.afford(len(f.text) + len(f.written)) {
		f.whole = false
		return f
	}

	allWritten := f.whole && f.text == f.written
	if f.whole {
		f.text, f.whole = apply(f.text)
	}

	if allWritten && f.whole {
		f.written = f.text
		return f
	}

	edited, applied := apply(f.written)
	switch {
	case f.written == "":
		f.written = passage
	case applied:
		f.written = edited
	case passage != "":
		f.written += Gap + passage
	}
	return f
}

// replace changes the first place where old is, or all of them.
func (r *replay) replace(name, old, replacement string, all bool) {
	r.change(name, replacement, func(text string) (string, bool) {
		from, to := old, replacement
		if !strings.Contains(text, from) { // agents write LF, and keep a file's CRLF
			from, to = strings.ReplaceAll(from, "\n", "\r\n"), strings.ReplaceAll(to, "\n", "\r\n")
		}

		n := strings.Count(text, from)
		if !all {
			n = min(n, 1)
		}
		if from == "" || n == 0 || n*(len(to)-len(from)) > maxFile {
			return "", false
		}
		return strings.Replace(text, from, to, n), true
	})
}

// blur notes that a known file changed in a way that cannot be replayed.
func (r *replay) blur(name string) {
	f := r.files[name]
	if f == nil {
		return
	}

	f.whole, f.text = false, ""
	if f.order > 0 {
		r.changed(f)
	}
}

func (r *replay) remove(name string) {
	if f := r.files[name]; f != nil && !f.created {
		r.existed[name] = true
	}
	delete(r.files, name)
}

// copyFile copies or moves a file. Nothing is known of the copy of an unknown one.
func (r *replay) copyFile(from, to string, move bool) {
	source := r.files[from]
	if from == to {
		return
	}

	if source == nil {
		r.blur(to)
		return
	}

	target := *source
	if replaced := r.files[to]; replaced != nil {
		target.created = replaced.created
	} else if !move {
		target.created = !r.existed[to]
	}

	r.files[to] = &target
	if source.order > 0 {
		r.changed(&target)
	}
	if move {
		r.remove(from)
	}
}
