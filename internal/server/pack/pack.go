// Package pack writes a skill as the zips that Claude's products take.
//
// [Skill] is for uploading to the apps, and [Plugin] for Claude Code. Neither
// changes a file of the skill, and the same files always give the same bytes.
package pack

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"time"

	"github.com/shelf-skills/shelf/skill"
)

// Skill returns a zip that holds one folder, named after the skill.
func Skill(bundle *skill.Bundle) ([]byte, error) {
	return zipFiles(under(bundle.Folder, bundle.Files))
}

// Plugin returns a zip of a plugin that holds the skill, or nothing for a set.
//
// The skill lies beneath skills/. At the top, its own hooks/hooks.json or
// .mcp.json would become the plugin's, and Claude Code would run them.
func Plugin(name string, bundle *skill.Bundle) ([]byte, error) {
	manifest, err := json.Marshal(struct {
		Name string `json:"name"`
	}{name})
	if err != nil {
		return nil, err
	}

	files := []skill.File{{Path: ".claude-plugin/plugin.json", Data: manifest}}
	if !bundle.IsSet() {
		files = append(files, under("skills/"+bundle.Folder, bundle.Files)...)
	}
	return zipFiles(files)
}

func under(folder string, files []skill.File) []skill.File {
	var moved []skill.File
	for _, file := range files {
		file.Path = folder + "/" + file.Path
		moved = append(moved, file)
	}
	return moved
}

func zipFiles(files []skill.File) ([]byte, error) {
	// A zip cannot hold a date before 1980, in any time zone.
	modified := time.Date(1980, time.January, 2, 0, 0, 0, 0, time.UTC)

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, file := range files {
		mode := fs.FileMode(0o644)
		if file.Exec {
			mode = 0o755
		}

		header := zip.FileHeader{Name: file.Path, Method: zip.Deflate, Modified: modified}
		header.SetMode(mode)
		entry, err := archive.CreateHeader(&header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(file.Data); err != nil {
			return nil, err
		}
	}

	if err := archive.Close(); err != nil {
		return nil, err
	}
	return packed.Bytes(), nil
}
