package manifest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/tomldoc"
)

// A SetEntry asks for one set, and holds the project's exceptions to it.
type SetEntry struct {
	Entry // Shelved is for all its members

	Without  []string // members that are left out
	Shelve   []string // members that are shelved, though the set lists them
	Unshelve []string // the other way round
}

// Shelves reports whether a member of the set is shelved in this project.
func (e SetEntry) Shelves(name string, member Entry) bool {
	if slices.Contains(e.Unshelve, name) {
		return false
	}
	return e.Shelved || member.Shelved || slices.Contains(e.Shelve, name)
}

func (e SetEntry) equal(other SetEntry) bool {
	return slices.Equal(e.pairs(), other.pairs())
}

func (e SetEntry) pairs() []Pair {
	return append(e.Entry.pairs(), listPair("without", e.Without), listPair("shelve", e.Shelve), listPair("unshelve", e.Unshelve))
}

func listPair(key string, names []string) Pair {
	if len(names) == 0 {
		return Pair{Key: key}
	}
	return Pair{key, tomldoc.List(names)}
}

func (e SetEntry) literal() string {
	hasExceptions := len(e.Without)+len(e.Shelve)+len(e.Unshelve) > 0
	if hasExceptions {
		return Inline(e.pairs())
	}
	return e.Entry.Literal()
}

// readSets reads the [sets] table.
func readSets(root *tomldoc.Value) map[string]SetEntry {
	sets := map[string]SetEntry{}
	for _, value := range root.Get("sets").Table() {
		if err := CheckName(value.Key); err != nil {
			value.Fail("%v", err)
		}
		if root.Get("skills").Get(value.Key) != nil {
			value.Fail("%s is under both [skills] and [sets]", value.Key)
		}

		entry := SetEntry{Entry: ReadEntry(value, "without", "shelve", "unshelve")}
		if value.IsTable() {
			entry.Without = value.Get("without").Texts()
			entry.Shelve = value.Get("shelve").Texts()
			entry.Unshelve = value.Get("unshelve").Texts()
		}
		sets[value.Key] = entry
	}
	return sets
}

// encodeSets edits the [sets] table to say what m says.
func (m *Manifest) encodeSets(doc *tomldoc.Doc) {
	if len(m.Sets) == 0 {
		return
	}

	old, literals := m.AsRead().Sets, map[string]string{}
	for name := range old {
		if _, kept := m.Sets[name]; !kept {
			literals[name] = ""
		}
	}

	for name, entry := range m.Sets {
		if before, existed := old[name]; existed && before.equal(entry) {
			continue
		}

		if !doc.Root.Get("sets").Get(name).HasLines() {
			literals[name] = entry.literal()
			continue
		}

		section := entry.section()
		for _, pair := range entry.pairs() {
			section[pair.Key] = pair.Value
		}
		doc.Set([]string{"sets", name}, section)
	}

	doc.Set([]string{"sets"}, literals)
}

// needsFormat2 reports whether the edited manifest has a key that format 1 lacks.
func (m *Manifest) needsFormat2(root *tomldoc.Value) bool {
	written := func(key string) bool { return root.Get(key) != nil }
	return len(m.Sets) > 0 || slices.ContainsFunc([]string{"allow", "members", "set"}, written)
}

// Own returns the skills that the file names itself, without those that its sets bring.
func (m *Manifest) Own() map[string]Entry {
	own := maps.Clone(m.Skills)
	maps.DeleteFunc(own, func(_ string, entry Entry) bool { return entry.FromSet })
	return own
}

// Entries returns what is asked of each skill and each set, by name.
func (m *Manifest) Entries() map[string]Entry {
	entries := maps.Clone(m.Skills)
	for name, set := range m.Sets {
		entries[name] = set.Entry
	}
	return entries
}

// TrustLiteral writes rules as an inline table that [ReadTrust] reads. It is "" for none.
func TrustLiteral(rules []Trust) string {
	var pairs []Pair
	for _, rule := range slices.SortedFunc(slices.Values(rules), func(a, b Trust) int { return cmp.Compare(a.Glob, b.Glob) }) {
		pairs = append(pairs, listPair(tomldoc.Quote(rule.Glob), rule.Keys))
	}
	return Inline(pairs)
}
