// Package manifest reads shelf.toml strictly, and edits it in place.
package manifest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

const (
	// FileName is the manifest's name in a project.
	FileName = "shelf.toml"
	// Reserved is the name of the built-in skill.
	Reserved = "shelf"
	// MaxSkills is the most that a project may hold.
	MaxSkills = 20_000

	// People write the manifest, so its "format" key may be left out. It is
	// written only into a file that has a key which format 1 lacks.
	formatVersion = 2
)

// A Manifest is what a project asks for.
type Manifest struct {
	Registry string   // "" if it names none
	Agents   []string // IDs, and folders that the user named
	Budget   Budget
	Builtin  bool             // list the built-in skill even with nothing shelved
	Skills   map[string]Entry // by folder
	Sets     map[string]SetEntry
	Trust    []Trust
	Members  []string // globs of nested projects' folders
	Allow    []string // globs of sources; nil allows all

	RegistryHasToken bool // in the file; Registry is without it

	data   []byte
	asRead *Manifest // what data says
}

// A Budget is in tokens; 0 sets no limit.
type Budget struct{ Index, Body int }

// An Entry asks for one skill. With no Location it is in the project's registry.
type Entry struct {
	origin.Source
	origin.Track
	Shelved bool
	Memory  bool // its memory/ folder joins the project's memories
	FromSet bool // a set brings it, so it is not in the file

	Credentialed string // as from [ReadSource]
}

// Parse reads a manifest. No data is an empty one.
func Parse(data []byte) (*Manifest, error) {
	doc, err := tomldoc.Parse(data)
	if err != nil {
		return nil, invalid(err)
	}

	root := doc.Root
	if format := root.Get("format").Count(); format > formatVersion {
		return nil, fault.New(fault.NewerFormat, "%s has format version %d, and this shelf reads up to %d", FileName, format, formatVersion).
			WithHint("upgrade shelf")
	}

	root.Table("format", "registry", "members", "agents", "builtin", "allow", "budget", "trust", "set", "sets", "skills")
	root.Get("set").Table("name", "description", "version") // package skill reads it
	root.Get("budget").Table("index", "body")
	m := &Manifest{
		Agents:  readAgents(root.Get("agents")),
		Budget:  Budget{root.Get("budget").Get("index").Count(), root.Get("budget").Get("body").Count()},
		Skills:  map[string]Entry{},
		Builtin: root.Get("builtin").Bool(),
		Trust:   ReadTrust(root.Get("trust")),
		Allow:   ReadAllow(root.Get("allow")),
		Members: readMembers(root.Get("members")),
		Sets:    readSets(root),
		data:    data,
	}

	if value := root.Get("registry"); value != nil {
		// A token in the query is dropped, so that the project still opens. A user part is refused.
		location := value.Text()
		if !strings.Contains(location, "@") && !origin.IsPath(location) && address.HasCredential(location) {
			location, m.RegistryHasToken = address.Clean(location), true
		}
		if m.Registry, err = origin.Registry(location); err != nil {
			value.Fail("%v", err)
		}
	}

	for _, value := range root.Get("skills").Table() {
		if value.Key == "allow" && value.IsList() {
			value.Fail("allow belongs at the top of the file, above every [section]")
		}
		if err := CheckName(value.Key); err != nil {
			value.Fail("%v", err)
		}

		m.Skills[value.Key] = ReadEntry(value)
		if len(m.Skills) > MaxSkills {
			value.Fail("a project holds at most %d skills", MaxSkills)
			break
		}
	}

	if err := doc.Err(); err != nil {
		return nil, invalid(err)
	}

	asRead := *m
	asRead.Agents, asRead.Skills = slices.Clone(m.Agents), maps.Clone(m.Skills)
	asRead.Sets = maps.Clone(m.Sets)
	m.asRead = &asRead
	return m, nil
}

// AsRead is the manifest before any edit. It must not be changed.
func (m *Manifest) AsRead() *Manifest { return m.asRead }

func invalid(err error) error {
	hint := "correct that line, and run the command again"
	if line, ok := errors.AsType[*tomldoc.Error](err); ok && line.Message == tomldoc.ConflictMessage {
		hint = "keep the lines that you want, which are both sides' if each added a skill, and delete the markers\nthen run shelf install, which resolves a conflict in the lock by itself"
	}
	return fault.New(fault.BadManifest, "%s:%w", FileName, err).WithHint("%s", hint)
}

// CheckName refuses what cannot be an installed skill's folder.
func CheckName(name string) error {
	if !skill.SafeName(name) {
		return fmt.Errorf("%q cannot be a skill's folder: use letters, digits, -, _ and . only", name)
	}
	if strings.EqualFold(name, Reserved) {
		return fmt.Errorf("the name %s is reserved for the built-in skill", Reserved)
	}
	return nil
}

// Agent returns the ID of a known agent, or a folder in its one spelling.
func Agent(written string) (string, error) {
	if known, ok := agent.Find(written); ok {
		return known.ID, nil
	}
	if !strings.Contains(written, "/") {
		return "", fmt.Errorf("unknown agent %q; name a folder such as ./%s, or one of %s", written, written, strings.Join(agent.IDs(), ", "))
	}
	return origin.CleanPath(written), nil
}

func readAgents(value *tomldoc.Value) []string {
	if value == nil {
		return agent.Defaults()
	}

	agents := value.Texts()
	for i, written := range agents {
		var err error
		if agents[i], err = Agent(written); err != nil {
			value.Fail("%v", err)
		}
	}
	return agents
}

// ReadEntry reads what is asked of one skill. The caller reads otherKeys.
func ReadEntry(value *tomldoc.Value, otherKeys ...string) Entry {
	entry := Entry{Source: origin.Source{Kind: origin.OCI}}
	if value.IsTable() {
		value.Table(slices.Concat(entryKeys(), otherKeys)...)
		entry.Source, entry.Credentialed = ReadSource(value)
		entry.Track = origin.Track{Range: value.Get("version").Text(), Ref: value.Get("ref").Text()}
		entry.Shelved = value.Get("shelved").Bool()
		entry.Memory = value.Get("memory").Bool()
	} else {
		entry.Range = value.Text()
	}

	if entry.Range == "*" || entry.Range == "latest" {
		entry.Range = ""
	}
	if err := entry.Track.Check(); err != nil {
		value.Fail("%s: %v", value.Key, err)
	}
	if entry.Ref != "" && !entry.Traits().Refs {
		value.Fail("%s: only %s sources have a ref", value.Key, kindsWithRefs())
	}
	return entry
}
