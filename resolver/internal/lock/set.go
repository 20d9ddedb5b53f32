package lock

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/shelf-skills/shelf/internal/base/tomldoc"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
)

// Sets are a project's sets, by their names in its manifest.
type Sets map[string]Set

// A Set is one exact set, with all that it says, so that using it needs no request.
type Set struct {
	Entry

	Members map[string]manifest.Entry // by folder, each with its Location
	Allow   []string                  // nil allows every source
	Trust   []manifest.Trust          // each key is PEM text
	Budget  manifest.Budget
}

// Names lists the sets in order.
func (s Sets) Names() []string { return slices.Sorted(maps.Keys(s)) }

// Entries gives the sets as a lock, for what treats them as it does skills.
func (s Sets) Entries() Lock {
	entries := make(Lock, len(s))
	for name, set := range s {
		entries[name] = set.Entry
	}
	return entries
}

// Equal reports whether two sets say the same.
func (s Set) Equal(other Set) bool {
	return slices.Equal(s.pairs(), other.pairs()) && maps.Equal(s.Members, other.Members)
}

func readSets(table *tomldoc.Value) Sets {
	sets := Sets{}
	for _, value := range table.Table() {
		if err := manifest.CheckName(value.Key); err != nil {
			value.Fail("%v", err)
		}

		budget := value.Get("budget")
		budget.Table("index", "body")
		set := Set{
			Entry:   readEntry(value, "allow", "trust", "budget", "skills"),
			Members: map[string]manifest.Entry{},
			Allow:   manifest.ReadAllow(value.Get("allow")),
			Trust:   manifest.ReadTrust(value.Get("trust")),
			Budget:  manifest.Budget{Index: budget.Get("index").Count(), Body: budget.Get("body").Count()},
		}

		for _, member := range value.Get("skills").Table() {
			if err := manifest.CheckName(member.Key); err != nil {
				member.Fail("%v", err)
			}

			set.Members[member.Key] = manifest.ReadEntry(member)
			if set.Members[member.Key].Location == "" {
				member.Fail("%s has no source", member.Key)
			}
		}
		sets[value.Key] = set
	}
	return sets
}

func (s Sets) encode(out *bytes.Buffer) {
	for _, name := range s.Names() {
		set := s[name]
		fmt.Fprintf(out, "\n[sets.%s]\n", tomldoc.Key(name))
		writePairs(out, set.pairs())

		fmt.Fprintf(out, "\n[sets.%s.skills]\n", tomldoc.Key(name))
		for _, member := range slices.Sorted(maps.Keys(set.Members)) {
			fmt.Fprintf(out, "%s = %s\n", tomldoc.Key(member), set.Members[member].Literal())
		}
	}
}

func (s Set) pairs() []manifest.Pair {
	pairs := s.Entry.pairs()
	if s.Allow != nil {
		pairs = append(pairs, manifest.Pair{Key: "allow", Value: tomldoc.List(s.Allow)})
	}

	budget := []manifest.Pair{limitPair("index", s.Budget.Index), limitPair("body", s.Budget.Body)}
	return append(pairs,
		manifest.Pair{Key: "trust", Value: manifest.TrustLiteral(s.Trust)},
		manifest.Pair{Key: "budget", Value: manifest.Inline(budget)},
	)
}

func limitPair(key string, tokens int) manifest.Pair {
	if tokens == 0 {
		return manifest.Pair{Key: key}
	}
	return manifest.Pair{Key: key, Value: strconv.Itoa(tokens)}
}
