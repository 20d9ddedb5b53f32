package manifest

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	_ "github.com/shelf-skills/shelf/resolver/internal/source" // registers the kinds of source
)

// dirKey holds a skill's folder in its source, unless the kind has a key of its own.
const dirKey = "skill"

// SourceKeys lists the keys that [ReadSource] reads.
func SourceKeys() []string {
	var keys []string
	for _, kind := range origin.Kinds() {
		keys = append(keys, string(kind.Kind))
	}
	return append(keys, dirKey)
}

// ReadSource reads the keys that say where a skill is. The lock has the same.
// The source holds no credential; if its address does, credentialed is that address.
func ReadSource(table *tomldoc.Value) (source origin.Source, credentialed string) {
	source, dir := readSourceKeys(table)
	if source.Location == "" && dir == "" {
		return source, ""
	}

	traits := source.Traits()
	if traits.ReadLocation != nil {
		source.Location = traits.ReadLocation(source.Location)
	}

	source.Location = strings.TrimPrefix(source.Location, "oci://")
	source = source.At(path.Clean(dir))
	if err := source.Check(); err != nil {
		table.Fail("%s: %v", table.Key, err)
	}

	if traits.URLs && address.HasCredential(source.Location) {
		credentialed = source.Location
		source.Location = address.Clean(source.Location)
	}
	return source, credentialed
}

// readSourceKeys returns the source and its folder as they are written.
func readSourceKeys(table *tomldoc.Value) (source origin.Source, dir string) {
	source = origin.Source{Kind: origin.OCI} // with no key, it is in the project's registry
	dir = table.Get(dirKey).Text()

	for _, kind := range origin.Kinds() {
		key := string(kind.Kind)
		value := table.Get(key)
		switch {
		case value == nil:
		case key == source.Traits().DirKey:
			dir = value.Text()
		case source.Location != "":
			value.Fail("%s has two sources, %s and %s", table.Key, source.Kind, key)
		case value.Text() == "":
			value.Fail("%s: %s is empty", table.Key, key)
		default:
			source = origin.Source{Kind: kind.Kind, Location: value.Text()}
		}
	}

	return source, dir
}

// SourcePairs is the inverse of [ReadSource].
func SourcePairs(source origin.Source) []Pair {
	traits := source.Traits()
	location := source.Location
	if traits.WriteLocation != nil {
		location = traits.WriteLocation(location)
	}

	return []Pair{
		TextPair(string(source.Kind), location),
		TextPair(cmp.Or(traits.DirKey, dirKey), source.Dir),
	}
}

// kindsWithRefs names the kinds that can follow a ref, for a message.
func kindsWithRefs() string {
	var names []string
	for _, kind := range origin.Kinds() {
		if kind.Refs {
			names = append(names, string(kind.Kind))
		}
	}

	slices.Sort(names)
	return strings.Join(names, " and ")
}
