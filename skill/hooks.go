package skill

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill/internal/scan"
)

// hookCapabilities lists the handlers of a hooks field, which maps events to them.
func hookCapabilities(file string, hooks Field) []Capability {
	var found []Capability
	for _, event := range hooks.Items {
		found = append(found, handlerCapabilities(file, CapabilityHook, cmp.Or(event.Key, "hooks"), event)...)
	}

	// A shape that is not understood here may still mean something to an agent.
	if len(found) == 0 && (hooks.Text != "" || len(hooks.Items) > 0) {
		found = append(found, Capability{CapabilityHook, cmp.Or(hooks.Text, "hooks"), file, hooks.Line})
	}
	return found
}

// handlerCapabilities lists each command, address or prompt at any depth of field, with what it does.
func handlerCapabilities(file string, kind CapabilityKind, label string, field Field) []Capability {
	var found []Capability
	for _, item := range field.Items {
		if item.Text == "" || !slices.Contains([]string{"command", "url", "prompt"}, item.Key) {
			found = append(found, handlerCapabilities(file, kind, label, item)...)
			continue
		}

		action := strings.TrimSpace(item.Text)
		switch item.Key {
		case "command":
			for _, argument := range field.Items.Get("args").Items {
				action += " " + text.ShellWord(argument.Text)
			}
			found = append(found, scanned(file, scan.Shell(action, item.Line))...)
		case "url":
			found = append(found, scanned(file, scan.Shell("POST "+action, item.Line))...)
		case "prompt":
			// Its wording is prose, and a change of prose gains nothing.
			action = "a prompt"
		}
		found = append(found, Capability{kind, label + ": " + action, file, item.Line})
	}

	// Headers and variables are filled in from the user's environment.
	for _, item := range slices.Concat(field.Items.Get("headers").Items, field.Items.Get("env").Items) {
		found = append(found, scanned(file, scan.Shell(item.Text, item.Line))...)
	}
	return found
}

// pluginCapabilities lists the manifest that makes the skill a plugin, and the hooks and MCP servers that it brings.
func (b *Bundle) pluginCapabilities() []Capability {
	at := slices.IndexFunc(b.Files, func(file File) bool { return strings.EqualFold(file.Path, pluginManifest) })
	if at < 0 {
		return nil
	}

	manifest := b.Files[at]
	settings := jsonFields(manifest.Data)
	found := []Capability{{Kind: CapabilityPlugin, Value: manifest.Path, File: manifest.Path}}
	hookFiles := configFiles("hooks/hooks.json", settings.Get("hooks"))
	serverFiles := configFiles(".mcp.json", settings.Get("mcpServers"))
	for _, file := range b.Files {
		name := strings.ToLower(file.Path)
		if hookFiles[name] {
			hooks := jsonFields(file.Data).Get("hooks")
			if inner := hooks.Items.Get("hooks"); inner.Kind == Map {
				hooks = inner
			}
			if hooks.Kind == Map {
				found = append(found, hookCapabilities(file.Path, hooks)...)
			}
		}

		if serverFiles[name] {
			servers := jsonFields(file.Data)
			if wrapped := servers.Get("mcpServers"); wrapped.Kind == Map || name == pluginManifest {
				servers = wrapped.Items
			}
			for _, server := range servers {
				found = append(found, handlerCapabilities(file.Path, CapabilityPlugin, "MCP server "+server.Key, server)...)
			}
		}
	}
	return found
}

// configFiles is the set of lower-case paths that may hold one of a plugin's
// settings: the manifest, the usual file, and those that the manifest names.
func configFiles(usual string, setting Field) map[string]bool {
	files := map[string]bool{pluginManifest: true, usual: true}
	for _, item := range append(Fields{setting}, setting.Items...) {
		files[strings.ToLower(path.Clean(item.Text))] = true
	}
	return files
}

// jsonFields reads a JSON object as YAML, which gives line numbers. Broken JSON has no fields.
func jsonFields(data []byte) Fields {
	source := []byte(text.Decode(data))
	var document yaml.Node
	if yaml.Unmarshal(source, &document) == nil && len(document.Content) > 0 {
		return fromNode(document.Content[0], 1).Items
	}

	// YAML refuses some JSON, such as an escaped surrogate pair. Its line numbers are then lost.
	var value any
	if json.Unmarshal(source, &value) != nil || document.Encode(value) != nil {
		return nil
	}
	return fromNode(&document, 1).Items
}
