package cases

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// readInputs takes a case's files from the skill, never from the disk.
func (s source) readInputs(list gjson.Result) ([]File, error) {
	var inputs []File
	for _, item := range items(list) {
		files, err := s.readInput(item)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, files...)
	}
	return inputs, nil
}

func (s source) readInput(item gjson.Result) ([]File, error) {
	named := item
	if item.IsObject() {
		named = item.Get("path")
	}
	if named.Str == "" {
		return nil, s.mistakeAt(item, `a file must be a path, or an object with "path" and "content"`)
	}

	name := path.Clean(strings.ReplaceAll(named.Str, `\`, "/"))
	if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, ":\x00") {
		return nil, s.mistakeAt(item, "the file %q must be a path inside the skill", named.Str)
	}

	files := s.filesAt(name)
	if len(files) == 0 {
		files = s.filesAt(path.Join(Folder, name))
	}
	if item.IsObject() && item.Get("content").Exists() {
		files = []File{{Path: name, Data: []byte(item.Get("content").String())}}
	}
	if len(files) == 0 {
		return nil, s.mistakeAt(item, "the skill has no file %q, or leaves it out as private or ignored", named.Str)
	}

	for _, file := range files {
		if configuresAgent(file.Path) {
			return nil, s.mistakeAt(item, "the file %q would configure the agent, which a case may not do", file.Path)
		}
	}
	return files, nil
}

// filesAt returns the file of that name, or those in the folder of that name,
// without the files that hold the answers.
func (s source) filesAt(name string) []File {
	var files []File
	for _, file := range s.bundle.Files {
		inside := file.Path == name || strings.HasPrefix(file.Path, name+"/")
		if inside && readerOf(file) == nil {
			files = append(files, file)
		}
	}
	return files
}

// configuresAgent reports a path that an agent reads from its working folder
// for hooks, permissions or addresses.
func configuresAgent(name string) bool {
	settings := []string{
		".agents", ".claude", ".codex", ".gemini", ".opencode", ".git",
		".env", ".mcp.json", "opencode.json", "opencode.jsonc",
	}
	top, _, _ := strings.Cut(strings.ToLower(name), "/")
	return slices.Contains(settings, strings.TrimRight(top, ". "))
}
