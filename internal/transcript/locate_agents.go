package transcript

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/shelf-skills/shelf/internal/fsx"
)

// A projectPlace is a project's folder, as given and with its links resolved:
// an agent may have recorded either.
type projectPlace []string

func placeOf(project string) (projectPlace, error) {
	given, err := filepath.Abs(project)
	if err != nil {
		return nil, err
	}
	resolved, err := fsx.Resolve(given)
	return slices.Compact(projectPlace{given, resolved}), err
}

func (p projectPlace) holds(dir string) bool {
	return dir != "" && slices.ContainsFunc(p, func(root string) bool { return fsx.Within(root, filepath.Clean(dir)) })
}

// claudeFiles narrows by folder name, which app/v2 and app-v2 share, and then asks each file.
func (p projectPlace) claudeFiles(root string) (files []File, err error) {
	const longestSlug = 200 // a longer one is cut, and given a hash
	folders, err := os.ReadDir(root)
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		exact, near := false, false
		for _, dir := range p {
			slug := claudeSlug(dir)
			exact = exact || folder.Name() == slug
			near = near || strings.HasPrefix(folder.Name(), slug[:min(len(slug), longestSlug)]+"-")
		}
		if !exact && !near {
			continue
		}
		found, err := filesBeneath(filepath.Join(root, folder.Name()))
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if filepath.Ext(file.Path) != ".jsonl" {
				continue
			}
			if dir := firstRowWithDir(file.Path).Cwd; p.holds(dir) || dir == "" && exact {
				files = append(files, file)
			}
		}
	}
	return files, nil
}

// claudeSlug has one character for each UTF-16 unit, as in JavaScript.
func claudeSlug(dir string) string {
	var slug []byte
	for _, unit := range utf16.Encode([]rune(dir)) {
		if 'a' <= unit && unit <= 'z' || 'A' <= unit && unit <= 'Z' || '0' <= unit && unit <= '9' {
			slug = append(slug, byte(unit))
		} else {
			slug = append(slug, '-')
		}
	}
	return string(slug)
}

func (p projectPlace) codexFiles(root string) (files []File, err error) {
	found, err := filesBeneath(root)
	for _, file := range found {
		if filepath.Ext(file.Path) != ".jsonl" {
			continue
		}
		if meta := firstRowWithDir(file.Path).Payload; p.holds(meta.Cwd) {
			var source map[string]json.RawMessage // a plain string, for a person's session
			file.SubAgent = json.Unmarshal(meta.Source, &source) == nil && source["subagent"] != nil
			files = append(files, file)
		}
	}
	return files, err
}

// geminiFiles knows a project's folder by its marker file or, from older versions, by its name.
func (p projectPlace) geminiFiles(root string) (files []File, err error) {
	folders, err := os.ReadDir(root)
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		owner, _ := fsx.ReadFile(filepath.Join(root, folder.Name(), ".project_root"), 1<<16)
		hashed := slices.ContainsFunc(p, func(dir string) bool { return folder.Name() == fmt.Sprintf("%x", sha256.Sum256([]byte(dir))) })
		if !hashed && !p.holds(strings.TrimSpace(string(owner))) {
			continue
		}
		found, err := filesBeneath(filepath.Join(root, folder.Name(), "chats"))
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if ext := filepath.Ext(file.Path); ext == ".json" || ext == ".jsonl" {
				files = append(files, file)
			}
		}
	}
	return files, nil
}

// A rowWithDir is the part of a Claude Code or Codex row that says where the agent worked.
type rowWithDir struct {
	Cwd     string
	Payload struct {
		Cwd    string
		Source json.RawMessage
	}
}

// firstRowWithDir is empty if the file cannot be read, or its start names no folder.
func firstRowWithDir(path string) rowWithDir {
	const start = 32 << 20 // a first prompt can hold images
	file, _, err := fsx.Open(path)
	if err != nil {
		return rowWithDir{}
	}
	defer file.Close()
	lines := bufio.NewScanner(io.LimitReader(file, start))
	for lines.Buffer(nil, start); lines.Scan(); {
		var row rowWithDir
		if json.Unmarshal(lines.Bytes(), &row) == nil && row.Cwd+row.Payload.Cwd != "" {
			return row
		}
	}
	return rowWithDir{}
}
