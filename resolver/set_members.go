package resolver

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// bringMembers puts the members of s.sets among the manifest's skills, marked
// FromSet, in place of those that it put there before. They are never written.
func (s *session) bringMembers() error {
	s.manifest.Skills = s.manifest.Own()
	own, err := s.roots()
	if err != nil {
		return err
	}

	ownSources := map[string]bool{}
	for _, entry := range own {
		ownSources[s.from.ID(entry.Source)] = true
	}

	broughtBy := map[string]string{}
	for _, setName := range s.sets.Names() {
		members := membersOf(s.manifest, s.sets, setName)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			member := members[name]
			if _, replaced := own[name]; replaced || ownSources[s.from.ID(member.Source)] {
				continue
			}

			if other, shared := s.manifest.Skills[name]; shared {
				if s.from.ID(other.Source) != s.from.ID(member.Source) || other.Ref != member.Ref {
					return fault.New(fault.NameTaken, "the sets %s and %s disagree on %s: %s and %s", broughtBy[name], setName, name, spellEntry(other), spellEntry(member)).
						WithHint("choose one by adding it to the project itself: shelf add SOURCE")
				}

				member.Range = bothRanges(other.Range, member.Range)
				member.Shelved = member.Shelved && other.Shelved
				member.Memory = member.Memory || other.Memory
			}

			s.manifest.Skills[name], broughtBy[name] = member, setName
		}
	}
	return nil
}

// membersOf returns what one set asks for, after the project's exceptions.
func membersOf(m *manifest.Manifest, sets lock.Sets, setName string) map[string]manifest.Entry {
	asked, isAsked := m.Sets[setName]
	if !isAsked {
		return nil
	}

	set, members := sets[setName], map[string]manifest.Entry{}
	for name, member := range set.Members {
		if slices.Contains(asked.Without, name) {
			continue
		}

		inSameRepository := set.Traits().VersionTags && member.Tree() == set.Tree()
		if inSameRepository && member.Track == (origin.Track{}) {
			member.Track = asked.Track
		}

		member.Shelved = asked.Shelves(name, member)
		member.Memory = member.Memory || asked.Memory
		member.FromSet = true
		members[name] = member
	}
	return members
}

func spellEntry(entry manifest.Entry) string {
	return strings.TrimSuffix(entry.Source.String()+"#"+entry.Ref, "#")
}

// bothRanges is the range of the versions that are in a and in b.
func bothRanges(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}

	var choices []string
	for left := range strings.SplitSeq(a, "||") {
		for right := range strings.SplitSeq(b, "||") {
			choices = append(choices, strings.TrimSpace(left)+", "+strings.TrimSpace(right))
		}
	}
	return strings.Join(choices, " || ")
}

// setsWith lists the sets that have a member of this name, whatever the project's exceptions.
func (s *session) setsWith(name string) []string {
	return slices.DeleteFunc(s.sets.Names(), func(setName string) bool {
		_, has := s.sets[setName].Members[name]
		_, isAsked := s.manifest.Sets[setName]
		return !has || !isAsked
	})
}

// setsBringing is [session.setsWith], less the sets from which the project has removed it.
func (s *session) setsBringing(name string) []string {
	return slices.DeleteFunc(s.setsWith(name), func(setName string) bool {
		return slices.Contains(s.manifest.Sets[setName].Without, name)
	})
}

// replacements are the project's own skills that stand in for a member from another source.
func (s *session) replacements(roots map[string]manifest.Entry) map[string]bool {
	replacing := map[string]bool{}
	for _, set := range s.sets {
		for name, member := range set.Members {
			if root, isRoot := roots[name]; isRoot && s.from.ID(root.Source) != s.from.ID(member.Source) {
				replacing[name] = true
			}
		}
	}
	return replacing
}

// blameSets adds to a failure to solve which sets ask for the skills that it
// names, since the solver takes their ranges for the project's own.
func (s *session) blameSets(err error) error {
	if len(s.sets) == 0 || !fault.Is(err, fault.NoSolution) {
		return err
	}

	words := setOf(strings.Fields(err.Error()))
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(s.manifest.Skills)) {
		if !words[name] || !s.manifest.Skills[name].FromSet {
			continue
		}

		for _, setName := range s.setsBringing(name) {
			lines = append(lines, "the set "+setName+" asks for "+name+" "+cmp.Or(s.sets[setName].Members[name].Range, "*"))
		}
	}

	if len(lines) == 0 {
		return err
	}
	return fault.New(fault.NoSolution, "%v\n%s", err, strings.Join(lines, "\n")).
		WithHint("move the sets with shelf update, or give the project its own line for the skill under [skills]")
}

// withMembers adds to names the members of the sets among them.
func (s *session) withMembers(names map[string]bool) map[string]bool {
	all := maps.Clone(names)
	for setName := range names {
		for name := range membersOf(s.manifest, s.sets, setName) {
			if s.manifest.Skills[name].FromSet {
				all[name] = true
			}
		}
	}
	return all
}
