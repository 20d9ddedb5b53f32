package memorycmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/app/picker"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/cmd/internal/conversations"
	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/learn/distill"
	"github.com/shelf-skills/shelf/internal/memory/notes"
)

// notesCommands holds what the subcommands of notes share.
type notesCommands struct {
	*app.App
	name   string
	writer notes.Writer
}

func newNotesCmd(a *app.App) *cobra.Command {
	c := &notesCommands{App: a}
	const example = `  shelf notes new fix-login --goal "Users stay signed in" --todo "Reproduce it"
  shelf notes start
  shelf notes block --reason "Staging is down"
  shelf notes recite`

	cmd := c.list("notes", "Keep a task's state in a note that outlasts a cleared window", example)
	cmd.AddCommand(
		c.create(), c.add(),
		c.step("start", "Put a step in progress, by default the first to do", "  shelf notes start\n  shelf notes start 2 --switch", notes.Doing),
		c.step("done", "Finish a step, by default the one in progress", "  shelf notes done", notes.Done),
		c.step("block", "Mark a step as blocked, by default the one in progress", `  shelf notes block --reason "Staging is down"`, notes.Blocked),
		c.use(), c.show(), c.recite(), c.archive(), c.list("list", "List the notes, the active one first", "  shelf notes list"),
	)
	return cmd
}

func (c *notesCommands) command(use, short, example string, run func(*cobra.Command, *notes.Book, []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Example: example, RunE: func(cmd *cobra.Command, args []string) error {
		book, err := c.Notes()
		if err != nil {
			return err
		}
		return run(cmd, book, args)
	}}
}

func (c *notesCommands) noteFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVarP(&c.name, "note", "n", "", "work on the note called `NAME`, not the one you last worked on")
	complete.Flag(c.App, cmd, "note", complete.Notes)
	return cmd
}

func (c *notesCommands) authorFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.writer.Author, "author", "", "record this `NAME` in the history (default: yours)")
}

func (c *notesCommands) writeFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&c.writer.IfHash, "if-hash", "", "refuse unless the note still has this `HASH`")
	c.authorFlag(cmd)
	cmdutil.ChangesProject(cmd)

	return c.noteFlag(cmd)
}

func (c *notesCommands) onNote(cmd *cobra.Command) *cobra.Command {
	cmd.ValidArgsFunction = complete.Args(c.App, complete.Notes)
	return cmd
}

// whichNote is the name that was given, or "" for the active note. On a
// terminal, it first asks which that is if several could be.
func (c *notesCommands) whichNote(book *notes.Book, args []string) (string, error) {
	name := cmp.Or(strings.Join(args, ""), c.name)
	if name != "" || !c.Interactive() {
		return name, nil
	}

	_, err := book.Get("")
	unchosen, ok := errors.AsType[*notes.UnchosenError](err)
	if !ok {
		return "", err
	}

	items := make([]picker.Item, len(unchosen.Notes))
	for i, note := range unchosen.Notes {
		items[i] = picker.Item{Name: note.Name, About: note.Summary()}
	}

	picked, err := c.Pick("No task note is chosen in this checkout", items, false)
	if err != nil {
		return "", err
	}
	if len(picked) == 0 {
		return "", fault.New(fault.NothingChosen, "nothing was chosen")
	}

	name = unchosen.Notes[picked[0]].Path
	_, err = book.Choose(name)
	return name, err
}

func (c *notesCommands) use() *cobra.Command {
	return c.onNote(c.command("use NAME", "Make a note the active one in this checkout", "  shelf notes use fix-login", func(_ *cobra.Command, book *notes.Book, args []string) error {
		note, err := book.Choose(args[0])
		if err != nil {
			return err
		}
		return c.printNote(note, func(p *app.Page) { p.Line("%s is the active note", note.Name) })
	}))
}

func (c *notesCommands) printNote(note *notes.Note, render func(*app.Page)) error {
	defer c.warnAbout(note)
	return c.Print(note, render)
}

func (c *notesCommands) warnAbout(note *notes.Note) {
	c.WarnAll(note.Warnings)
}

func (c *notesCommands) create() *cobra.Command {
	var goal string
	var criteria, todo []string
	var from conversations.Choice
	const example = "  shelf notes new fix-login --goal \"Users stay signed in\"\n  shelf notes new fix-login --from chat.jsonl"

	cmd := c.command("new NAME", "Start a note for a task", example, func(cmd *cobra.Command, book *notes.Book, args []string) error {
		draft := notes.Draft{}
		if from.File != "" {
			conversation, err := conversations.Choose(cmd.Context(), c.App, from, distill.Answer{})
			if err != nil {
				return err
			}

			found := record.Condense(conversation)
			draft, c.writer.Conversation = notes.DraftFrom(found), found.ID
		} else if from.Conversation != "" {
			return fault.Usage("--conversation goes with --from")
		}

		if goal != "" {
			draft[notes.Goal] = []string{goal}
		}

		draft[notes.Criteria], draft[notes.Todo] = append(criteria, draft[notes.Criteria]...), append(todo, draft[notes.Todo]...)
		note, err := book.New(cmd.Context(), args[0], draft, c.writer)
		if err != nil {
			return err
		}

		return c.printNote(note, func(p *app.Page) {
			p.Line("Created %s", note.Path)
			if from.File != "" {
				p.Line("It is a draft, so read it before you commit it: shelf notes show")
			}
		})
	})

	cmd.Flags().StringVar(&goal, "goal", "", "what the task is for, as `TEXT`")
	cmd.Flags().StringArrayVar(&criteria, "done-when", nil, "a done criterion, as `TEXT` (repeatable)")
	cmd.Flags().StringArrayVar(&todo, "todo", nil, "a `STEP` to do (repeatable)")
	cmd.Flags().StringVar(&from.File, "from", "", "draft the note from a `TRANSCRIPT`, or - for stdin")
	cmd.Flags().StringVar(&from.Conversation, "conversation", "", "which of the transcript's conversations, by number or `TITLE`")
	c.authorFlag(cmd)
	cmdutil.ChangesProject(cmd)

	return cmd
}

func (c *notesCommands) edit(cmd *cobra.Command, book *notes.Book, edit notes.Edit) error {
	name, err := c.whichNote(book, nil)
	if err != nil {
		return err
	}

	note, entry, err := book.Edit(cmd.Context(), name, edit, c.writer)
	if err != nil {
		return err
	}
	return c.printNote(note, func(p *app.Page) { p.Line("%s, %s: %s", note.Name, edit.Section.Title(), entry) })
}

func (c *notesCommands) add() *cobra.Command {
	var to, reason string
	const example = `  shelf notes add "Write the test"
  shelf notes add --to rejected "A longer timeout" --reason "It hides the race"`

	cmd := c.command("add TEXT...", "Add an entry, by default a step to do", example, func(cmd *cobra.Command, book *notes.Book, args []string) error {
		section, err := notes.ParseSection(to)
		if err != nil {
			return err
		}
		return c.edit(cmd, book, notes.Edit{Section: section, Text: strings.Join(args, " "), Reason: reason})
	})

	cmd.Flags().StringVar(&to, "to", "todo", "the `SECTION`: goal, criteria, todo, doing, done, blocked, facts or rejected")
	complete.Flag(c.App, cmd, "to", complete.OneOf(notes.Goal, notes.Criteria, notes.Todo, notes.Doing, notes.Done, notes.Blocked, notes.Facts, notes.Rejected))
	cmd.Flags().StringVar(&reason, "reason", "", "`WHY` it is blocked or rejected")
	return c.writeFlags(cmd)
}

func (c *notesCommands) step(verb, short, example string, section notes.Section) *cobra.Command {
	edit := notes.Edit{Section: section}
	cmd := c.command(verb+" [STEP...]", short, example, func(cmd *cobra.Command, book *notes.Book, args []string) error {
		edit.Text = strings.Join(args, " ")
		return c.edit(cmd, book, edit)
	})

	cmd.Long = short + ".\nSTEP is some of its words, or its number in To do. Other text makes a new step."
	switch section {
	case notes.Doing:
		cmd.Flags().BoolVar(&edit.Switch, "switch", false, "put the step in progress back in To do")
	case notes.Blocked:
		cmd.Flags().StringVar(&edit.Reason, "reason", "", "`WHY` it is blocked (required)")
	}
	return c.writeFlags(cmd)
}

func (c *notesCommands) view(use, short, example string, render func(*app.Page, *notes.Note)) *cobra.Command {
	return c.onNote(c.noteFlag(c.command(use, short, example, func(_ *cobra.Command, book *notes.Book, args []string) error {
		name, err := c.whichNote(book, args)
		if err != nil {
			return err
		}

		note, err := book.Get(name)
		if err != nil {
			return err
		}
		return c.printNote(note, func(p *app.Page) { render(p, note) })
	})))
}

func (c *notesCommands) show() *cobra.Command {
	return c.view("show [NAME]", "Print a note; --json adds its hash and entries", "  shelf notes show fix-login", func(p *app.Page, note *notes.Note) {
		if p.Terminal {
			note.Text = strings.ReplaceAll(note.Text, "\r\n", "\n")
		}
		p.Content([]byte(note.Text))
	})
}

func (c *notesCommands) recite() *cobra.Command {
	return c.view("recite [NAME]", "Print the goal, the step in progress and the blocks", "  shelf notes recite", func(p *app.Page, note *notes.Note) {
		p.Line("%s", cmp.Or(note.Recite(), note.Path+" has no goal, open step or block"))
	})
}

func (c *notesCommands) archive() *cobra.Command {
	return c.onNote(c.writeFlags(c.command("archive [NAME]", "Move a note to .agent-notes/archive", "  shelf notes archive fix-login", func(cmd *cobra.Command, book *notes.Book, args []string) error {
		name, err := c.whichNote(book, args)
		if err != nil {
			return err
		}

		note, err := book.Archive(cmd.Context(), name, c.writer)
		if err != nil {
			return err
		}
		return c.Print(note, func(p *app.Page) { p.Line("Archived %s as %s", note.Name, note.Path) })
	})))
}

func (c *notesCommands) list(use, short, example string) *cobra.Command {
	return c.command(use, short, example, func(_ *cobra.Command, book *notes.Book, _ []string) error {
		all, err := book.List()
		if err != nil {
			return err
		}

		var rows [][]string
		for _, note := range all {
			c.warnAbout(note)
			done := len(note.Entries[notes.Done])
			steps := done + len(note.Entries[notes.Todo]) + len(note.Entries[notes.Doing]) + len(note.Entries[notes.Blocked])
			rows = append(rows, []string{note.Name, note.Updated.Format(time.DateOnly), fmt.Sprintf("%d/%d", done, steps), app.Clip(note.Summary(), 60)})
		}

		return c.Print(struct {
			Notes []*notes.Note `json:"notes"`
		}{all}, func(p *app.Page) {
			if len(rows) == 0 {
				p.Line(`No notes. Start one: shelf notes new NAME --goal "..."`)
				return
			}

			if all[0].Active {
				rows[0][0] += " (active)"
			} else {
				c.Note("No note is active in this checkout. Choose one with: shelf notes use NAME")
			}
			p.Table([]string{"NOTE", "UPDATED", ">DONE", "GOAL"}, rows)
		})
	})
}
