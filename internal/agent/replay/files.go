package replay

import (
	"path"
	"slices"
	"strings"
)

// slashed gives a Windows path forward slashes, whichever system reads it.
func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

func isAbsolute(name string) bool {
	return hasAnyPrefix(name, "/", "~", "$") || (len(name) > 2 && name[1:3] == ":/")
}

// resolve gives the one name under which a file is known.
func (r *Replay) resolve(name string) string {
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
func (r *Replay) matching(test func(name string) bool) []string {
	const costOfTest = 256

	if !r.spendWork(len(r.files) * costOfTest) {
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

// spendWork counts work, and reports whether the replay is still within its limit.
// The limit is needed because each small edit copies its whole file.
func (r *Replay) spendWork(bytes int) bool {
	r.work += bytes
	if r.work > maxWork {
		r.overLimit(r.line)
		return false
	}
	return true
}

func (r *Replay) file(name string) *fileState {
	if r.files[name] == nil {
		r.files[name] = &fileState{}
	}
	return r.files[name]
}

// changed stamps a file that was just changed, and keeps it within the limit.
func (r *Replay) changed(f *fileState) {
	r.changes++
	f.line, f.order = r.line, r.changes

	if len(f.text) > MaxFile || len(f.written) > MaxFile {
		f.whole, f.text, f.written = false, "", r.shorten(f.written, MaxFile)
		r.overLimit(r.line)
	}
}

// setText takes the whole text of a file as a tool showed it.
func (r *Replay) setText(name, text string) {
	f := r.file(name)
	if len(text) > MaxFile {
		return
	}
	if f.created {
		f.written = text
	}

	f.whole, f.text = true, text
}

func (r *Replay) write(name, text string) *fileState {
	isNew := r.files[name] == nil && !r.existed[name]
	f := r.file(name)
	f.whole, f.text, f.written, f.created = true, text, text, f.created || isNew
	r.changed(f)
	return f
}

func (r *Replay) appendTo(name, text string) *fileState {
	return r.change(name, text, func(old string) (string, bool) { return old + text, true })
}

// change applies an edit to a file. Where it does not apply, the passage that it
// wrote is kept after the others.
func (r *Replay) change(name, passage string, apply func(string) (string, bool)) *fileState {
	f := r.file(name)
	defer r.changed(f)
	if !r.spendWork(len(f.text) + len(f.written)) {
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
func (r *Replay) replace(name, old, replacement string, all bool) {
	r.change(name, replacement, func(text string) (string, bool) {
		from, to := old, replacement
		if !strings.Contains(text, from) { // agents write LF, and keep a file's CRLF
			from, to = strings.ReplaceAll(from, "\n", "\r\n"), strings.ReplaceAll(to, "\n", "\r\n")
		}

		n := strings.Count(text, from)
		if !all {
			n = min(n, 1)
		}
		if from == "" || n == 0 || n*(len(to)-len(from)) > MaxFile {
			return "", false
		}
		return strings.Replace(text, from, to, n), true
	})
}

// markUnknown notes that a known file changed in a way that cannot be replayed.
func (r *Replay) markUnknown(name string) {
	f := r.files[name]
	if f == nil {
		return
	}

	f.whole, f.text = false, ""
	if f.order > 0 {
		r.changed(f)
	}
}

func (r *Replay) remove(name string) {
	if f := r.files[name]; f != nil && !f.created {
		r.existed[name] = true
	}
	delete(r.files, name)
}

// copyFile copies or moves a file. Nothing is known of the copy of an unknown one.
func (r *Replay) copyFile(from, to string, move bool) {
	source := r.files[from]
	if from == to {
		return
	}

	if source == nil {
		r.markUnknown(to)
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
