package replay

import (
	"slices"
	"strings"
)

// patch replays the input of apply_patch, which may change several files.
func (r *Replay) patch(patch string) {
	var header string
	var body []string
	for line := range strings.SplitSeq(patch, "\n") {
		if !hasAnyPrefix(line, "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** End Patch") {
			body = append(body, line)
			continue
		}

		r.patchFile(header, body)
		header, body = line, nil
	}

	r.patchFile(header, body)
}

func (r *Replay) patchFile(header string, body []string) {
	action, name, found := strings.Cut(header, ": ")
	if !found {
		return
	}

	name = r.resolve(strings.TrimSpace(name))

	switch action {
	case "*** Delete File":
		r.file(name)
		r.remove(name)
	case "*** Add File":
		var text strings.Builder
		for _, line := range body {
			if added, ok := strings.CutPrefix(line, "+"); ok {
				text.WriteString(added + "\n")
			}
		}
		r.write(name, text.String())
	default:
		r.updateFile(name, body)
	}
}

// A hunk replaces a run of lines that comes after its anchors.
type hunk struct {
	anchors       []string
	before, after []string
	added         []string
	atEnd         bool
}

func (r *Replay) updateFile(name string, body []string) {
	hunks, movedTo := []hunk{{}}, ""
	for _, line := range body {
		h := &hunks[len(hunks)-1]
		if strings.HasPrefix(line, "@@") && len(h.before)+len(h.after) > 0 {
			hunks = append(hunks, hunk{})
			h = &hunks[len(hunks)-1]
		}

		rest := line[min(1, len(line)):]
		switch {
		case strings.HasPrefix(line, "*** Move to: "):
			movedTo = strings.TrimSpace(strings.TrimPrefix(line, "*** Move to: "))
		case strings.HasPrefix(line, "*** End of File"):
			h.atEnd = true
		case strings.HasPrefix(line, "@@"):
			if anchor := strings.TrimSpace(line[2:]); anchor != "" {
				h.anchors = append(h.anchors, anchor)
			}
		case strings.HasPrefix(line, "+"):
			h.after, h.added = append(h.after, rest), append(h.added, rest+"\n")
		case strings.HasPrefix(line, "-"):
			h.before = append(h.before, rest)
		default:
			h.before, h.after = append(h.before, rest), append(h.after, rest)
		}
	}

	var passages []string
	for _, h := range hunks {
		if len(h.added) > 0 {
			passages = append(passages, strings.Join(h.added, ""))
		}
	}

	r.change(name, strings.Join(passages, Gap), func(text string) (string, bool) { return r.applyHunks(text, hunks) })

	if movedTo != "" {
		r.copyFile(name, r.resolve(movedTo), true)
	}
}

func (r *Replay) applyHunks(text string, hunks []hunk) (string, bool) {
	var rest, done, appended []string
	if text != "" {
		rest = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	}

	for _, h := range hunks {
		for _, anchor := range h.anchors {
			at := r.findLines(rest, []string{anchor})
			if at < 0 {
				return "", false
			}
			done, rest = append(done, rest[:at+1]...), rest[at+1:]
		}

		if len(h.before) == 0 {
			appended = append(appended, h.after...)
			continue
		}

		from := 0
		if h.atEnd {
			from = max(0, len(rest)-len(h.before))
		}

		at := r.findLines(rest[from:], h.before)
		if at < 0 {
			return "", false
		}

		at += from
		done = append(append(done, rest[:at]...), h.after...)
		rest = rest[at+len(h.before):]
	}

	return strings.Join(slices.Concat(done, rest, appended, []string{""}), "\n"), true
}

// findLines looks for an exact match first, and then ignores outer spaces, as Codex does.
func (r *Replay) findLines(lines, wanted []string) int {
	const costOfLine = 16

	for _, tidy := range []func(string) string{func(s string) string { return s }, strings.TrimSpace} {
		for at := 0; at+len(wanted) <= len(lines); at++ {
			n := 0
			for n < len(wanted) && tidy(lines[at+n]) == tidy(wanted[n]) {
				n++
			}

			if n == len(wanted) {
				return at
			}
			if !r.spendWork((n + 1) * costOfLine) {
				return -1
			}
		}
	}

	return -1
}
