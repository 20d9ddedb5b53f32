// Package lock reads and writes shelf.lock.
//
// The file is sorted and holds nothing global but its format version, so two
// branches that add different skills usually merge cleanly.
package lock

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// FileName is the lock's name in a project.
const FileName = "shelf.lock"

// A lock with no set is written as version 1, which every shelf reads.
const (
	plainVersion  = 1
	formatVersion = 2
)

// A Lock maps each installed skill's folder to what it holds.
type Lock map[string]Entry

// An Entry is one exact skill.
type Entry struct {
	origin.Source
	origin.Pin
	Ref      string // the ref that was followed to it
	Requires []Requirement

	Credentialed string // as from [manifest.ReadSource]; it is never written
}

// A Requirement is one as its author wrote it, and the folder that meets it.
type Requirement struct {
	skill.Requirement
	Folder string
}

// Equal reports whether two entries say the same.
func (e Entry) Equal(other Entry) bool {
	return e.Source == other.Source && e.Pin == other.Pin && e.Ref == other.Ref && slices.Equal(e.Requires, other.Requires)
}

// Names lists the folders in order.
func (l Lock) Names() []string { return slices.Sorted(maps.Keys(l)) }

// Parse reads the skills of a lock. No data is an empty one.
func Parse(data []byte) (Lock, error) {
	l, _, err := ParseWithSets(data)
	return l, err
}

// ParseWithSets reads all of a lock.
func ParseWithSets(data []byte) (Lock, Sets, error) {
	doc, err := tomldoc.Parse(data)
	if err != nil {
		return nil, nil, invalid(err)
	}

	root := doc.Root
	format := root.Get("version").Count()
	if format > formatVersion {
		return nil, nil, fault.New(fault.NewerFormat, "%s has format version %d, and this shelf reads up to %d", FileName, format, formatVersion).
			WithHint("upgrade shelf")
	}
	if format == 0 && len(root.Items) > 0 {
		root.Fail("the format version is missing")
	}

	root.Table("version", "sets", "skills")
	sets := readSets(root.Get("sets"))
	l := Lock{}
	for _, table := range root.Get("skills").Table() {
		if err := manifest.CheckName(table.Key); err != nil {
			table.Fail("%v", err)
		}

		l[table.Key] = readEntry(table)
		if len(l) > manifest.MaxSkills {
			table.Fail("a project holds at most %d skills", manifest.MaxSkills)
			break
		}
	}

	if err := doc.Err(); err != nil {
		return nil, nil, invalid(err)
	}
	return l, sets, nil
}

func invalid(err error) error {
	hint := "restore it with: git checkout -- " + FileName + "\nor delete it, and shelf install will lock the newest versions that fit"
	if IsConflict(err) {
		hint = "run shelf install, which resolves the conflict, and commit " + FileName
	}
	return fault.New(fault.BadLock, "%s:%w", FileName, err).WithHint("%s", hint)
}

var entryKeys = sync.OnceValue(func() []string {
	return slices.Concat(
		[]string{"version", "declared"},
		manifest.SourceKeys(),
		[]string{"ref", "commit", "manifest", "layer", "hash", "requires"},
	)
})

func readEntry(table *tomldoc.Value, otherKeys ...string) Entry {
	keys := entryKeys()
	if len(otherKeys) > 0 {
		keys = slices.Concat(otherKeys, keys)
	}

	table.Table(keys...)
	source, credentialed := manifest.ReadSource(table)
	entry := Entry{
		Source:       source,
		Credentialed: credentialed,
		Ref:          table.Get("ref").Text(),
		Pin: origin.Pin{
			Version:  table.Get("version").Text(),
			Declared: table.Get("declared").Text(),
			Commit:   readHex(table.Get("commit"), "", 40, 64),
			Manifest: readHex(table.Get("manifest"), "sha256:", 64),
			Layer:    readHex(table.Get("layer"), "sha256:", 64),
			Hash:     readHex(table.Get("hash"), "sha256:", 64),
		},
	}

	if err := (origin.Track{Ref: entry.Ref}).Check(); err != nil {
		table.Fail("%s: %v", table.Key, err)
	}
	if missing := entry.missingKey(); missing != "" {
		table.Fail("%s has no %s", table.Key, missing)
	}

	for _, value := range table.Get("requires").Table() {
		requirement, err := skill.ParseRequirement(value.Key)
		if err != nil {
			value.Fail("%v", err)
		}
		if err := manifest.CheckName(value.Text()); err != nil {
			value.Fail("%v", err)
		}

		entry.Requires = append(entry.Requires, Requirement{requirement, value.Text()})
	}

	return entry
}

func (e Entry) missingKey() string {
	traits := e.Traits()
	switch {
	case e.Location == "":
		return "source"
	case e.Hash == "" && !traits.OnDisk:
		return "hash"
	case traits.MissingPin != nil:
		return traits.MissingPin(e.Pin)
	}
	return ""
}

// readHex keeps anything but a digest out of paths, URLs and git's arguments.
func readHex(value *tomldoc.Value, prefix string, lengths ...int) string {
	digest := value.Text()
	digits, ok := strings.CutPrefix(digest, prefix)
	valid := ok && slices.Contains(lengths, len(digits)) && strings.Trim(digits, "0123456789abcdef") == ""
	if value != nil && !valid {
		value.Fail("%s must be %s%d hexadecimal digits", value.Key, strings.Replace(prefix, ":", ": and ", 1), lengths[0])
	}
	return digest
}

// Encode writes the lock of a project with no sets.
func (l Lock) Encode() []byte { return l.EncodeWithSets(nil) }

// EncodeWithSets writes all of a lock.
func (l Lock) EncodeWithSets(sets Sets) []byte {
	version := plainVersion
	if len(sets) > 0 {
		version = formatVersion
	}

	var out bytes.Buffer
	out.WriteString(header(version))
	sets.encode(&out)
	for _, name := range l.Names() {
		fmt.Fprintf(&out, "\n[skills.%s]\n", tomldoc.Key(name))
		writePairs(&out, l[name].pairs())
	}
	return out.Bytes()
}

func header(version int) string {
	return fmt.Sprintf("# Written by shelf. Commit it, and change it with shelf add, update and remove.\nversion = %d\n", version)
}

// WrittenWithoutSets tells, without parsing it, a lock that [Lock.Encode] wrote.
func WrittenWithoutSets(data []byte) bool {
	return bytes.HasPrefix(data, []byte(header(plainVersion))) && !bytes.Contains(data, []byte("[sets"))
}

func writePairs(out *bytes.Buffer, pairs []manifest.Pair) {
	for _, pair := range pairs {
		if pair.Value != "" {
			fmt.Fprintf(out, "%s = %s\n", pair.Key, pair.Value)
		}
	}
}

func (e Entry) pairs() []manifest.Pair {
	text := manifest.TextPair
	pairs := append([]manifest.Pair{text("version", e.Version), text("declared", e.Declared)}, manifest.SourcePairs(e.Source)...)
	pairs = append(pairs, text("ref", e.Ref), text("commit", e.Commit), text("manifest", e.Manifest), text("layer", e.Layer), text("hash", e.Hash))
	var requires []string
	for _, requirement := range e.Requires {
		requires = append(requires, tomldoc.Quote(requirement.String())+" = "+tomldoc.Quote(requirement.Folder))
	}

	if len(requires) > 0 {
		pairs = append(pairs, manifest.Pair{Key: "requires", Value: "{ " + strings.Join(requires, ", ") + " }"})
	}
	return pairs
}

// Names reads only the folders of a lock as [Lock.Encode] writes it, many times
// faster than [Parse], for commands that run on every prompt.
func Names(data []byte) []string {
	var names []string
	for line := range bytes.Lines(data) {
		if key, ok := bytes.CutPrefix(line, []byte("[skills.")); ok {
			if name := string(bytes.Trim(key, "\"] \r\n")); skill.SafeName(name) {
				names = append(names, name)
			}
		}
	}
	return names
}
