package resolver

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/skill"
)

func (s *session) wantsBuiltin(shelved map[string]bool) bool {
	for _, is := range shelved {
		if is {
			return true
		}
	}
	return s.manifest.Builtin
}

func builtinBundle(document []byte) (*skill.Bundle, error) {
	return skill.NewBundle([]skill.File{{Path: skill.FileName, Data: document}}, builtin.Name)
}

func placedBuiltin(document []byte) install.Skill {
	return install.Skill{
		Hash:  skill.Hash([]skill.File{{Path: skill.FileName, Data: document}}),
		Fetch: func(context.Context) (*skill.Bundle, error) { return builtinBundle(document) },
	}
}

// findBuiltin returns the built-in skill as it is on disk, if it is, or else
// the path of something hand-made that has its name.
func (s *session) findBuiltin() (document []byte, handMade string) {
	home := s.layout.Home(builtin.Name, false)
	paths := []string{home}
	for _, mirror := range s.layout.Mirrors {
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
		} else if document == nil {
			document = data
		}
	}

	return document, ""
}

// planBuiltin leaves another version's text alone in a frozen install, which
// must not change what is committed.
func (s *session) planBuiltin(c *change, request *install.Request, shelved map[string]bool) {
	document, handMade := s.findBuiltin()
	if document != nil {
		request.Old[builtin.Name] = placedBuiltin(document)
	}

	switch wanted := s.wantsBuiltin(shelved); {
	case handMade != "":
		request.Skip = func(name string) bool { return name == builtin.Name }
		if wanted {
			c.notes = append(c.notes, s.layout.Rel(handMade)+" is your own, so the built-in skill is not written; move it away and run shelf install")
		}
	case wanted && c.frozen && document != nil:
		request.Want[builtin.Name] = placedBuiltin(document)
	case wanted:
		request.Want[builtin.Name] = placedBuiltin(builtin.Document())
	}
}

// lockedOutcomes leaves out the built-in skill, which is no part of the lock.
func lockedOutcomes(plan *install.Plan) map[string]install.Outcome {
	outcomes := plan.Outcomes()
	delete(outcomes, builtin.Name)
	return outcomes
}
