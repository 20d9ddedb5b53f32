package resolver

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/skill"
)

// wantsBuiltin reports whether the built-in skill is installed: on request, or to find shelved skills.
func wantsBuiltin(m *manifest.Manifest, shelved map[string]bool) bool {
	for _, is := range shelved {
		if is {
			return true
		}
	}
	return m.Builtin
}

func placedBuiltin(document []byte) install.Skill {
	return install.Skill{
		Hash:     skill.Hash([]skill.File{{Path: skill.FileName, Data: document}}),
		Document: document,
	}
}

// findBuiltin returns the built-in skill as it is on disk, if it is, or else
// the path of something hand-made that has its name.
func findBuiltin(layout *install.Layout) (document []byte, handMade string) {
	home := layout.Home(builtin.Name, false)
	paths := []string{home}
	for _, mirror := range layout.Mirrors {
		paths = append(paths, filepath.Join(mirror.Dir, builtin.Name))
	}

	for _, path := range paths {
		target, err := os.Readlink(path)
		if err != nil { // where links are off, git checks one out as a file
			data, _ := fsx.ReadFile(path, 4096)
			target = string(data)
		}

		if target != "" {
			if filepath.Join(filepath.Dir(path), target) != home {
				return nil, path
			}
			continue
		}

		if entries, _ := os.ReadDir(path); len(entries) == 0 {
			continue
		}

		data, err := fsx.ReadFile(filepath.Join(path, skill.FileName), skill.MaxDocumentSize)
		if err == nil && len(bytes.Trim(data, "\x00")) == 0 { // as a power cut leaves it, to be restored
			data = builtin.Document()
		}

		if !builtin.Unedited(data) {
			return nil, path
		}
		if document == nil {
			document = data
		}
	}

	return document, ""
}

// requestBuiltin adds the built-in skill to a request, and returns any warning.
// A frozen install keeps another version's text, since it must not change what is committed.
func requestBuiltin(request *install.Request, wanted, frozen bool) (notes []string) {
	document, handMade := findBuiltin(request.Layout)
	if document != nil {
		request.Old[builtin.Name] = placedBuiltin(document)
	}

	switch {
	case handMade != "":
		request.Skip[builtin.Name] = true
		if wanted {
			notes = append(notes, request.Layout.Rel(handMade)+" is your own, so the built-in skill is not written; move it away and run shelf install")
		}
	case wanted && frozen && document != nil:
		request.Want[builtin.Name] = placedBuiltin(document)
	case wanted:
		request.Want[builtin.Name] = placedBuiltin(builtin.Document())
	}

	return notes
}
