package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"mvdan.cc/sh/v3/shell"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// ErrNoEditor reports that neither VISUAL nor EDITOR holds a command.
var ErrNoEditor = errors.New("EDITOR names no editor")

// EditCopy opens content in the user's editor, as a file called name in a new
// temporary folder, and returns the file's path. The caller removes that folder.
//
// If the editor fails, the error has the code [fault.Editor] and the path is
// still returned, because the file may hold the user's text.
func (a *App) EditCopy(ctx context.Context, name string, content []byte) (string, error) {
	editor, err := shell.Fields(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")), nil)
	if err != nil || len(editor) == 0 {
		return "", ErrNoEditor
	}

	dir, err := os.MkdirTemp("", "shelf-edit-")
	if err != nil {
		return "", err
	}

	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}

	// The editor draws on stderr, because stdout is for the command's result.
	run := exec.CommandContext(ctx, editor[0], append(editor[1:], path)...)
	run.Stdin, run.Stdout, run.Stderr = a.Stdin, a.Stderr, a.Stderr
	if err := run.Run(); err != nil {
		return path, fault.New(fault.Editor, "%s: %w", editor[0], err)
	}

	return path, nil
}
