package memorycmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory"
)

func newMemoryEditCmd(a *app.App) *cobra.Command {
	var edit memory.Edit
	cmd := &cobra.Command{
		Use:               "edit NAME",
		Short:             "Change a memory, by flags, from standard input or in $EDITOR",
		Example:           "  shelf memory edit deploy-days --append \"Hotfixes are exempt.\"\n  shelf memory edit deploy-days --file new.md --if-hash HASH",
		ValidArgsFunction: complete.Args(a, complete.Memories),
	}

	flags, by := cmd.Flags(), memoryOriginFlags(cmd)
	flags.StringVar(&edit.Body, "body", "", "replace the body with `TEXT`")
	flags.StringVar(&edit.Append, "append", "", "add `TEXT` to the end")
	flags.StringVar(&edit.Description, "description", "", "replace the description with `LINE`")
	flags.StringVar((*string)(&edit.Type), "type", "", "change its `TYPE`: user, feedback, project or reference")
	complete.Flag(a, cmd, "type", memoryTypes())
	flags.StringVar(&edit.IfHash, "if-hash", "", "refuse unless the file still has this `HASH`")
	file := flags.String("file", "", "replace it with `FILE`, or - for standard input; only the body if that has no frontmatter")
	cmd.MarkFlagsMutuallyExclusive("body", "file")
	cmd.RunE = withMemories(a, func(store *memory.Store, args []string) (err error) {
		if flags.Changed("if-hash") && edit.IfHash == "" {
			return emptyMemoryHash()
		}

		byFlags := edit.Body+edit.Append+edit.Description != "" || edit.Type != ""
		piped := !byFlags && !app.IsTerminal(a.Stdin)
		if *file != "" || piped {
			edit.File, err = memoryInput(a, cmp.Or(*file, "-"))
			if err != nil {
				return err
			}
		}

		emptyBody := flags.Changed("body") && edit.Body == ""
		replacesText := *file != "" || emptyBody
		if replacesText && len(edit.File) == 0 {
			return fault.Usage("the new text is empty").WithHint("to drop the memory: shelf memory rm %s", text.ShellWord(args[0]))
		}
		if !byFlags && len(edit.File) == 0 {
			return editMemoryByHand(cmd.Context(), a, store, args[0], edit.IfHash, *by)
		}

		saved, err := store.Edit(cmd.Context(), args[0], edit, *by)
		return printSavedMemory(a, "Saved", saved, err)
	})
	cmdutil.ChangesProject(cmd)

	return cmd
}

// emptyMemoryHash is the error for an empty --if-hash. Without it, a script with
// an unset variable would write with no check.
func emptyMemoryHash() error {
	return fault.Usage("--if-hash is empty").WithHint("read the hash with: shelf memory show NAME --json")
}

// editMemoryByHand works on a copy, which it keeps if the edit is refused.
func editMemoryByHand(ctx context.Context, a *app.App, store *memory.Store, name, ifHash string, by memory.Origin) error {
	m, err := store.Get(name)
	if err != nil {
		return err
	}
	if err := m.Scope.Writable(); err != nil {
		return err
	}

	path, err := a.EditCopy(ctx, filepath.Base(m.Path), m.Data)
	switch {
	case errors.Is(err, app.ErrNoEditor):
		return fault.Usage("no change is given, and %w", err).WithHint("give --body, --append, --description or --file, or set EDITOR")
	case fault.Is(err, fault.Editor):
		return fault.New(fault.Editor, "%w", err).WithHint("nothing was saved; your text is in %s", path)
	case err != nil:
		return err
	}

	data, err := fsx.ReadFile(path, memory.MaxSize)
	saved, verb := memory.Saved{Memory: m}, "Kept"
	changed := len(data) > 0 && !bytes.Equal(data, m.Data)
	if err == nil && changed {
		verb = "Saved"
		saved, err = store.Edit(ctx, name, memory.Edit{File: data, IfHash: cmp.Or(ifHash, m.Hash)}, by)
	}

	if err != nil {
		a.Note("Your text is in %s", path)
		return err
	}
	return printSavedMemory(a, verb, saved, os.RemoveAll(filepath.Dir(path)))
}
