package resolver

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/skill"
)

const memoryDir = "memory"

// A MemoryFolder holds the read-only memories that a skill brings.
type MemoryFolder struct{ Skill, Version, Dir string }

// MemoryFolders are the installed memory/ folders of the skills that the manifest
// marks with memory = true, by name. It is quick, and does not wait for another shelf.
func (p *Project) MemoryFolders() ([]MemoryFolder, error) {
	file, err := p.readFile(manifest.FileName)
	if err != nil {
		return nil, err
	}

	mayHaveMemory := bytes.Contains(file.Data, []byte("memory"))
	if !mayHaveMemory && !bytes.Contains(file.Data, []byte("sets")) {
		return nil, nil
	}

	m, err := manifest.Parse(file.Data)
	if err != nil {
		return nil, err
	}
	if file, err = p.readFile(lock.FileName); err != nil {
		return nil, err
	}

	if !mayHaveMemory && !bytes.Contains(file.Data, []byte("memory")) {
		return nil, nil
	}

	locked, sets, err := lock.ParseWithSets(file.Data)
	if err != nil {
		return nil, err
	}

	for setName := range sets {
		for name, member := range membersOf(m, sets, setName) {
			if _, isOwn := m.AsRead().Skills[name]; member.Memory && !isOwn {
				m.Skills[name] = member
			}
		}
	}

	layout, err := install.NewLayout(p.root, p.opts.Global, nil, p.dirs)
	if err != nil {
		return nil, err
	}

	var folders []MemoryFolder
	for _, name := range skillsWithMemory(m) {
		shelved := m.Skills[name].Shelved && fsx.Exists(layout.Home(name, true)) // a listed dependant keeps it listed
		dir, err := layout.Resolve(filepath.Join(layout.Home(name, shelved), memoryDir))
		if err == nil && fsx.Exists(dir) {
			folders = append(folders, MemoryFolder{name, locked[name].Version, dir})
		}
	}
	return folders, nil
}

// MemoryTokens is what the index lines of [Project.MemoryFolders] take of the budget.
func (p *Project) MemoryTokens() (int, error) {
	folders, err := p.MemoryFolders()
	total := 0
	for _, folder := range folders {
		if bundle, err := skill.LoadAsIs(filepath.Dir(folder.Dir)); err == nil {
			total += memoryCost(bundle)
		}
	}
	return total, err
}

func skillsWithMemory(m *manifest.Manifest) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Skills)), func(name string) bool { return !m.Skills[name].Memory })
}

// memoriesCost counts shelved skills too, since their memories are still listed.
func memoriesCost(ctx context.Context, s *session, next lock.Lock) (before, after int, err error) {
	for _, name := range skillsWithMemory(s.manifest.AsRead()) {
		if entry, had := s.locked[name]; had {
			if bundle, err := currentContent(ctx, s, name, entry); err == nil { // a version that is gone counts as nothing
				before += memoryCost(bundle)
			}
		}
	}

	for _, name := range skillsWithMemory(s.manifest) {
		bundle, err := currentContent(ctx, s, name, next[name])
		if err != nil {
			return 0, 0, fmt.Errorf("%s: %w", name, err)
		}
		after += memoryCost(bundle)
	}
	return before, after, nil
}

// memoryCost counts each memory's line as a skill's is counted.
func memoryCost(bundle *skill.Bundle) (tokens int) {
	for _, file := range bundle.Files {
		dir, base := path.Split(file.Path)
		if dir != memoryDir+"/" || !strings.EqualFold(path.Ext(base), ".md") || strings.EqualFold(base, "MEMORY.md") {
			continue
		}

		name := strings.TrimSuffix(base, path.Ext(base))
		if head, err := skill.Parse(file.Data, name); err == nil {
			tokens += index.Count(index.Listing([]index.Entry{{Name: name, Description: cmp.Or(head.Description, head.Lead)}}, index.ListingOptions{}))
		}
	}
	return tokens
}
