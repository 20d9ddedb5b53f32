package memorycmd

import (
	"cmp"
	"io"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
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
	cmdutil.ChangesProject(cmd)

	return cmd
}

// fillMemoryDraft takes a lone argument as the name if it is one word and the
// text comes from elsewhere, and otherwise as the text.
func fillMemoryDraft(a *app.App, draft *memory.Draft, args []string, file string) error {
	if len(args) > 0 && args[len(args)-1] == "-" {
		args, file = args[:len(args)-1], "-"
	}

	oneWord := len(args) == 1 && draft.Name == "" && len(strings.Fields(args[0])) == 1
	hasText := file != "" || draft.Body != "" || (len(args) > 0 && !oneWord)
	if !hasText && !app.IsTerminal(a.Stdin) {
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

	startsWithName := len(args) == 2 || (oneWord && draft.Body+draft.Description != "")
	if draft.Name == "" && startsWithName {
		draft.Name, args = args[0], args[1:]
		if len(args) == 1 && isASCIIWord(args[0]) {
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

// isASCIIWord reports whether s is one word. Other scripts may write a whole sentence without a space.
func isASCIIWord(s string) bool {
	nonASCII := func(r rune) bool { return r > unicode.MaxASCII }
	return len(strings.Fields(s)) == 1 && !strings.ContainsFunc(s, nonASCII)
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
	cmdutil.ChangesProject(cmd)

	return cmd
}
