package catalog

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/registry"
)

// An Overview is a first look at the readable part of a namespace, and those within it.
type Overview struct {
	Total      int         // skills and sets
	Namespaces []Namespace // directly within it, by name
	TotalSets  int
	Sets       []Summary // the latest, newest first
	Latest     []Summary // skills and sets, newest first
}

// A Namespace counts the readable skills at any depth beneath its path.
type Namespace struct {
	Path   string
	Skills int
}

// Overview describes a namespace, or the whole registry for "". Sets and Latest hold at most limit each.
func (l *Library) Overview(namespace string, canRead func(repository string) bool, limit int) Overview {
	prefix := strings.TrimPrefix(namespace+"/", "/")

	var overview Overview
	counts := map[string]int{}
	for _, summary := range l.current().latest {
		rest, inside := strings.CutPrefix(summary.Repository, prefix)
		if !inside || !canRead(summary.Repository) {
			continue
		}

		overview.Total++
		if child, _, nested := strings.Cut(rest, "/"); nested {
			counts[child]++
		}
		if len(overview.Latest) < limit {
			overview.Latest = append(overview.Latest, *summary)
		}

		if summary.Set {
			overview.TotalSets++
			if len(overview.Sets) < limit {
				overview.Sets = append(overview.Sets, *summary)
			}
		}
	}

	for _, child := range slices.Sorted(maps.Keys(counts)) {
		overview.Namespaces = append(overview.Namespaces, Namespace{prefix + child, counts[child]})
	}
	return overview
}

// Path is the repository as people write it: team/周报, where a registry needs a hash.
// A name that does not lead back to the repository is only the publisher's claim, and is not used.
func (s Summary) Path() string {
	namespace, last := path.Split(s.Repository)
	if registry.RepositoryName(s.Name) != last {
		return s.Repository
	}
	return namespace + s.Name
}
