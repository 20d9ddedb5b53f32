package skill

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill/internal/scan"
)

// A CapabilityKind is one sort of thing that a skill can do.
type CapabilityKind string

// The kinds of capability, and what the Value of each holds.
const (
	CapabilityScript        CapabilityKind = "script"         // the path of a program
	CapabilityHost          CapabilityKind = "host"           // a host that code or a command contacts
	CapabilityCredential    CapabilityKind = "credential"     // a variable or file that code or a command reads
	CapabilityPipedDownload CapabilityKind = "piped-download" // an address, and the interpreter that runs what it returns
	CapabilityHook          CapabilityKind = "hook"           // an event, and what Claude Code runs on it
	CapabilityLoadCommand   CapabilityKind = "load-command"   // a command that Claude Code runs as it loads the skill
	CapabilityTool          CapabilityKind = "tool"           // an entry of allowed-tools
	CapabilityPlugin        CapabilityKind = "plugin"         // the manifest that makes the skill a plugin, or a server that it starts
)

var capabilityOrder = []CapabilityKind{
	CapabilityScript, CapabilityHost, CapabilityCredential, CapabilityPipedDownload,
	CapabilityHook, CapabilityLoadCommand, CapabilityTool, CapabilityPlugin,
}

// Asks reports whether a user should agree before a skill gains a capability
// of this kind. A script alone does nothing until an agent is allowed to run it.
func (k CapabilityKind) Asks() bool { return k != CapabilityScript }

// A Capability is one thing that a skill can do, and a place that shows it.
// Value and File are the skill's own text, so escape them where they are shown.
type Capability struct {
	Kind  CapabilityKind `json:"kind"`
	Value string         `json:"value"`
	File  string         `json:"file"`           // slash-separated, relative to the skill
	Line  int            `json:"line,omitempty"` // 0 for the whole file
}

// String is one printable line, such as "host api.github.com (scripts/sync.sh:4)".
func (c Capability) String() string {
	line := string(c.Kind) + " " + c.Value
	switch {
	case c.Line > 0:
		line += fmt.Sprintf(" (%s:%d)", c.File, c.Line)
	case c.File != "" && c.File != c.Value:
		line += " (" + c.File + ")"
	}
	return text.Line(line)
}

// Capabilities lists what the skill can do, sorted by kind. Each kind
// and value is listed once. It reads code and commands as text and runs nothing,
// so it misses what they disguise, and whatever prose asks an agent to do.
func (b *Bundle) Capabilities() []Capability {
	// A value keeps its first place, so what runs comes before what documents describe.
	found := b.pluginCapabilities()
	found = append(found, hookCapabilities(b.Document, b.Fields.Get("hooks"))...)
	for _, command := range b.LoadCommands() {
		found = append(found, Capability{CapabilityLoadCommand, command.Text, b.Document, command.Line})
		found = append(found, scanned(b.Document, scan.Shell(command.Text, command.Line))...)
	}

	var described []Capability
	for _, file := range b.Files {
		switch {
		case file.script():
			found = append(found, Capability{Kind: CapabilityScript, Value: file.Path, File: file.Path})
			found = append(found, scanned(file.Path, scan.File(file.Path, file.Data, true))...)
		case file.Path != b.Document:
			described = append(described, scanned(file.Path, scan.File(file.Path, file.Data, false))...)
		}
	}

	found = append(found, scanned(b.Document, scan.Markdown(b.Body, b.BodyLine))...)
	found = append(found, described...)
	for _, tool := range b.AllowedTools {
		found = append(found, Capability{CapabilityTool, tool, b.Document, b.Fields.Get("allowed-tools").Line})
	}

	found = Gained(nil, b.settleStoredHosts(found))
	slices.SortStableFunc(found, func(x, y Capability) int {
		return cmp.Compare(slices.Index(capabilityOrder, x.Kind), slices.Index(capabilityOrder, y.Kind))
	})
	return found
}

// settleStoredHosts counts the addresses in programs' data as hosts if any script
// uses the network, since one file often holds the address that another requests.
func (b *Bundle) settleStoredHosts(found []Capability) []Capability {
	isStored := func(c Capability) bool { return c.Kind == CapabilityKind(scan.StoredHost) }
	if !slices.ContainsFunc(found, isStored) {
		return found
	}

	online := slices.ContainsFunc(b.Files, func(file File) bool { return file.script() && scan.UsesNetwork(file.Data) })
	if !online {
		return slices.DeleteFunc(found, isStored)
	}

	for i := range found {
		if isStored(found[i]) {
			found[i].Kind = CapabilityHost
		}
	}
	return found
}

func scanned(file string, facts []scan.Fact) []Capability {
	var found []Capability
	for _, fact := range facts {
		found = append(found, Capability{CapabilityKind(fact.Kind), fact.Value, file, fact.Line})
	}
	return found
}

// Gained returns the capabilities of after that before lacks, each once. It
// compares kinds and values, so a line that only moved gains nothing.
func Gained(before, after []Capability) []Capability {
	known := make(map[Capability]bool, len(before))
	for _, capability := range before {
		known[capability.withoutPlace()] = true
	}

	var gained []Capability
	for _, capability := range after {
		if key := capability.withoutPlace(); !known[key] {
			known[key] = true
			gained = append(gained, capability)
		}
	}
	return gained
}

func (c Capability) withoutPlace() Capability { return Capability{Kind: c.Kind, Value: c.Value} }
