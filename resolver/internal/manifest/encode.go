package manifest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
)

// A Pair is a key and its value as TOML; an empty value leaves the key out.
type Pair struct{ Key, Value string }

// TextPair quotes value, unless it is empty.
func TextPair(key, value string) Pair {
	if value != "" {
		value = tomldoc.Quote(value)
	}
	return Pair{key, value}
}

var entryKeys = sync.OnceValue(func() []string {
	return append(SourceKeys(), "version", "ref", "shelved", "memory")
})

func (e Entry) pairs() []Pair {
	// The file may be the only place that has the credential, so an edit leaves it there.
	if e.Credentialed != "" && address.Clean(e.Credentialed) == e.Location {
		e.Location = e.Credentialed
	}

	pairs := append(SourcePairs(e.Source), TextPair("version", e.Range), TextPair("ref", e.Ref))
	if e.Shelved {
		pairs = append(pairs, Pair{"shelved", "true"})
	}
	if e.Memory {
		pairs = append(pairs, Pair{"memory", "true"})
	}
	return pairs
}

// Literal writes the entry as the value that [ReadEntry] reads.
func (e Entry) Literal() string {
	if e.Location == "" && e.Ref == "" && !e.Shelved && !e.Memory {
		return tomldoc.Quote(cmp.Or(e.Range, "*"))
	}

	return Inline(e.pairs())
}

// Inline writes pairs as an inline table. It is "" if they have no values.
func Inline(pairs []Pair) string {
	var parts []string
	for _, pair := range pairs {
		if pair.Value != "" {
			parts = append(parts, pair.Key+" = "+pair.Value)
		}
	}

	if len(parts) == 0 {
		return ""
	}
	return "{ " + strings.Join(parts, ", ") + " }"
}

// Encode returns the file that m was parsed from, edited to say what m now says
// of the registry, the agents, the skills and the sets.
func (m *Manifest) Encode() ([]byte, error) {
	old, own := m.AsRead(), m.Own()
	sameEntries := maps.Equal(own, old.Skills) && maps.EqualFunc(m.Sets, old.Sets, SetEntry.equal)
	if m.Registry == old.Registry && slices.Equal(m.Agents, old.Agents) && sameEntries {
		return m.data, nil
	}

	doc, err := tomldoc.Parse(m.data)
	if err != nil {
		return nil, err
	}

	top, skills := map[string]string{}, map[string]string{}
	if m.Registry != old.Registry {
		top["registry"] = TextPair("", m.Registry).Value
	}
	if list := tomldoc.List(m.Agents); list != tomldoc.List(old.Agents) {
		top["agents"] = list
	}

	for name := range old.Skills {
		if _, kept := own[name]; !kept {
			skills[name] = ""
		}
	}

	for name, entry := range own {
		before, existed := old.Skills[name]
		if existed && before == entry {
			continue
		}

		if doc.Root.Get("skills").Get(name).HasLines() {
			doc.Set([]string{"skills", name}, entry.section())
		} else {
			skills[name] = entry.Literal()
		}
	}

	if m.needsFormat2(doc.Root) {
		top["format"] = "2"
	} else if doc.Root.Get("format").Count() == 2 {
		top["format"] = ""
	}
	if len(m.Sets) == 0 { // format 1 cannot read even an empty table
		top["sets"] = ""
	}

	doc.Set(nil, top)
	doc.Set([]string{"skills"}, skills)
	m.encodeSets(doc)
	data, err := doc.Bytes()
	if _, isLine := errors.AsType[*tomldoc.Error](err); isLine {
		return nil, invalid(err)
	}
	return data, err
}

func (e Entry) section() map[string]string {
	literals := map[string]string{}
	for _, key := range entryKeys() {
		literals[key] = ""
	}

	for _, pair := range e.pairs() {
		literals[pair.Key] = pair.Value
	}
	return literals
}
