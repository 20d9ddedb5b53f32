package memorycmd

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory"
)

func memoryOriginFlags(cmd *cobra.Command) *memory.Origin {
	var by memory.Origin
	cmd.Flags().StringVar(&by.Author, "author", "", "record this `NAME` in the history (default: yours)")
	cmd.Flags().StringVar(&by.Conversation, "conversation", "", "record this conversation's `ID` in the history")
	cmd.Flags().StringVar(&by.Reason, "reason", "", "record this `TEXT` in the history")
	return &by
}

// memoryInput reads a file, or standard input for "-".
func memoryInput(a *app.App, file string) (data []byte, err error) {
	if file != "-" {
		return fsx.ReadFile(file, memory.MaxSize)
	}

	data, err = io.ReadAll(io.LimitReader(a.Stdin, memory.MaxSize+1))
	if len(data) > memory.MaxSize {
		return nil, fault.New(fault.Limit, "standard input is larger than the limit of %s", fsx.Size(memory.MaxSize))
	}
	return data, err
}

func printSavedMemory(a *app.App, verb string, saved memory.Saved, err error) error {
	if err != nil {
		return err
	}

	a.WarnAll(saved.Warnings)
	return a.Print(saved, func(p *app.Page) { p.Line("%s %s memory %s (%s)", verb, saved.Scope, saved.Name, saved.Path) })
}

func newMemoryAddCmd(a *app.App) *cobra.Command {
	var draft memory.Draft
	cmd := &cobra.Command{
		Use:   "add [NAME] [TEXT]",
		Short: "Save a fact",
		Example: "  shelf memory add \"Deploys freeze on Fridays\"\n  shelf memory add tone \"Prefers short answers\" --type user\n" +
			"  shelf memory add staging --description \"How to reach staging\" --file staging.md",
	}

	flags, by := cmd.Flags(), memoryOriginFlags(cmd)
	flags.StringVar(&draft.Name, "name", "", "the memory's `NAME` (default: its first words)")
	flags.StringVar(&draft.Description, "description", "", "the `LINE` that agents always see (default: the first)")
	flags.StringVar(&draft.Body, "body", "", "the `TEXT` that agents read on demand")
	flags.StringVar((*string)(&draft.Type), "type", "", "its `TYPE`: user, feedback, project or reference (default project)")
	complete.Flag(a, cmd, "type", memoryTypes())
	flags.StringVar((*string)(&draft.Scope), "scope", "", "its `SCOPE`: private or team (default: private for the type user, else team)")
	complete.Flag(a, cmd, "scope", complete.OneOf(memory.Private, memory.Team))
	file := flags.String("file", "", "read the text from `FILE`, or - for standard input")
	cmd.MarkFlagsMutuallyExclusive("body", "file")
	cmd.RunE = withMemories(a, func(store *memory.Store, args []string) error {
		if err := fillMemoryDraft(a, &draft, args, *file); err != nil {
			return err
		}

		saved, err := store.Add(cmd.Context(), draft, *by)
		return printSavedMemory(a, "Saved", saved, err)
	})
	return cmd
}

// fillMemoryDraft takes a lone argument as the name if it is one word and the
// text comes from elsewhere, and otherwise as the text.
func fillMemoryDraft(a *app.App, draft *memory.Draft, args []string, file string) error {
	if len(args) > 0 && args[len(args)-1] == "-" {
		args, file = args[:len(args)-1], "-"
	}

	word := len(args) == 1 && draft.Name == "" && len(strings.Fields(args[0])) == 1
	if (word || len(args) == 0) && file == "" && draft.Body == "" && !app.IsTerminal(a.Stdin) {
		file = "-"
	}

	if file != "" {
		data, err := memoryInput(a, file)
		if err != nil {
			return err
		}

		read, err := memory.ReadDraft(data)
		if err != nil {
			return err
		}

		draft.Body, draft.Description, draft.Type = read.Body, cmp.Or(draft.Description, read.Description), cmp.Or(draft.Type, read.Type)
		draft.Scope = cmp.Or(draft.Scope, read.Scope)
	}

	if draft.Name == "" && (len(args) == 2 || (word && draft.Body+draft.Description != "")) {
		draft.Name, args = args[0], args[1:]
		if len(args) == 1 && len(strings.Fields(args[0])) == 1 && !strings.ContainsFunc(args[0], func(r rune) bool { return r > unicode.MaxASCII }) {
			a.Warn("%s is taken as the name and %s as the text; if they are one fact, put them in quotes", text.Line(draft.Name), text.Line(args[0]))
		}
	}

	switch {
	case len(args) == 0:
	case len(args) == 1 && draft.Body == "":
		draft.Body = args[0]
	case len(args) == 1 && draft.Description == "":
		draft.Description = args[0]
	default:
		return fault.Usage("the memory's name or text is given twice").WithHint("see: shelf memory add --help")
	}
	return nil
}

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
		if *file != "" || (!byFlags && !app.IsTerminal(a.Stdin)) {
			if edit.File, err = memoryInput(a, cmp.Or(*file, "-")); err != nil {
				return err
			}
		}

		if len(edit.File) == 0 && (*file != "" || (flags.Changed("body") && edit.Body == "")) {
			return fault.Usage("the new text is empty").WithHint("to drop the memory: shelf memory rm %s", text.ShellWord(args[0]))
		}
		if !byFlags && len(edit.File) == 0 {
			return editMemoryByHand(cmd.Context(), a, store, args[0], edit.IfHash, *by)
		}

		saved, err := store.Edit(cmd.Context(), args[0], edit, *by)
		return printSavedMemory(a, "Saved", saved, err)
	})

	return cmd
}

// emptyMemoryHash stops a script whose variable is unset from writing unguarded.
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

	editor, err := shell.Fields(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")), nil)
	if err != nil || len(editor) == 0 {
		return fault.Usage("no change is given, and EDITOR names no editor").WithHint("give --body, --append, --description or --file, or set EDITOR")
	}

	dir, err := os.MkdirTemp("", "shelf-memory-")
	if err != nil {
		return err
	}

	path := filepath.Join(dir, filepath.Base(m.Path))
	if err := os.WriteFile(path, m.Data, 0o600); err != nil {
		return err
	}

	run := exec.CommandContext(ctx, editor[0], append(editor[1:], path)...)
	run.Stdin, run.Stdout, run.Stderr = a.Stdin, a.Stderr, a.Stderr
	if err := run.Run(); err != nil {
		return fault.New(fault.Editor, "%s: %w", editor[0], err).WithHint("nothing was saved; your text is in %s", path)
	}

	data, err := fsx.ReadFile(path, memory.MaxSize)
	saved, verb := memory.Saved{Memory: m}, "Kept"
	if err == nil && len(data) > 0 && !bytes.Equal(data, m.Data) {
		verb = "Saved"
		saved, err = store.Edit(ctx, name, memory.Edit{File: data, IfHash: cmp.Or(ifHash, m.Hash)}, by)
	}

	if err != nil {
		a.Note("Your text is in %s", path)
		return err
	}
	return printSavedMemory(a, verb, saved, os.RemoveAll(dir))
}

func newMemoryRemoveCmd(a *app.App) *cobra.Command {
	cmd := &cobra.Command{Use: "rm NAME", Aliases: []string{"remove"}, Short: "Remove a memory; shelf rollback brings it back", Example: "  shelf memory rm deploy-days"}
	cmd.ValidArgsFunction = complete.Args(a, complete.Memories)
	by := memoryOriginFlags(cmd)
	ifHash := cmd.Flags().String("if-hash", "", "refuse unless the file still has this `HASH`")
	cmd.RunE = withMemories(a, func(store *memory.Store, args []string) error {
		if cmd.Flags().Changed("if-hash") && *ifHash == "" {
			return emptyMemoryHash()
		}

		removed, err := store.Remove(cmd.Context(), args[0], *ifHash, *by)
		return printSavedMemory(a, "Removed", removed, err)
	})
	return cmd
}
