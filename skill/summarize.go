package skill

import (
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// Summarize spells capabilities as printable lines, one for each kind, such as
// "hosts: api.github.com (scripts/sync.sh:4)". Each command has its own line.
// Only scripts are ever left out, so that a long list cannot hide a host.
func Summarize(capabilities []Capability) []string {
	byKind := map[CapabilityKind][]Capability{}
	for _, capability := range capabilities {
		byKind[capability.Kind] = append(byKind[capability.Kind], capability)
	}

	var lines []string
	for _, section := range summarySections {
		for _, values := range spellValues(section.kind, byKind[section.kind]) {
			line := section.heading
			if values != "" {
				line += ": " + values
			}
			lines = append(lines, text.Line(line))
		}
	}
	return lines
}

var summarySections = []struct {
	kind    CapabilityKind
	heading string
}{
	{CapabilityScript, "scripts"},
	{CapabilityHost, "hosts"},
	{CapabilityCredential, "credentials"},
	{CapabilityPipedDownload, "piped downloads"},
	{CapabilityLoadCommand, "commands that run on load"},
	{CapabilityTool, "tool permissions"},
	{CapabilityHook, "hooks"},
	{CapabilityPlugin, "a plugin, which can bring hooks and MCP servers"},
}

// spellValues returns the lines for capabilities that are all of one kind.
func spellValues(kind CapabilityKind, capabilities []Capability) []string {
	const mostScripts, mostWithPlaces = 5, 3

	var bare, placed []string
	for _, capability := range capabilities {
		bare = append(bare, capability.Value)
		placed = append(placed, strings.TrimPrefix(capability.String(), string(kind)+" "))
	}

	isName := kind == CapabilityHost || kind == CapabilityCredential
	switch {
	case len(capabilities) == 0:
		return nil
	case kind == CapabilityHook && len(bare) == 1 && bare[0] == "hooks": // they name no command
		return []string{""}
	case kind == CapabilityScript:
		return []string{text.Some(bare, mostScripts)}
	case kind == CapabilityTool, isName && len(capabilities) > mostWithPlaces:
		return []string{strings.Join(bare, ", ")}
	case isName:
		return []string{strings.Join(placed, ", ")}
	}
	return placed
}
