package contextcmd

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/memory/recall"
	"github.com/shelf-skills/shelf/skill"
)

func newEditCmd(a *app.App) *cobra.Command {
	var edit recall.Edit
	var from string
	cmd := &cobra.Command{
		Use:   "edit NAME [FILE]",
		Short: "Replace a file of one of this project's own skills, keeping its history",
		Example: `  shelf edit house-style --file new.md --if-hash HASH
  shelf edit house-style references/tone.md < tone.md`,
		ValidArgsFunction: complete.Args(a, complete.AnyOf(complete.Listed, complete.Shelved, complete.Recalled), complete.SkillFiles),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			edit.Name = args[0]
			if len(args) == 2 {
				edit.File = args[1]
			}

			switch {
			case from != "" && from != "-":
				edit.Text, err = fsx.ReadFile(from, skill.MaxDocumentSize)
			case from == "" && app.IsTerminal(a.Stdin):
				err = fault.Usage("edit needs the new text").WithHint("give it with --file PATH, or on stdin")
			default: // the write refuses one byte too many
				edit.Text, err = io.ReadAll(io.LimitReader(a.Stdin, skill.MaxDocumentSize+1))
			}

			if err != nil {
				return err
			}

			ix, err := a.Index()
			if err != nil {
				return err
			}

			store, err := a.Recall()
			if err != nil {
				return err
			}

			written, err := store.Write(cmd.Context(), ix, edit)
			if err != nil {
				return err
			}

			a.WarnAll(written.Warnings)
			return a.Print(written, func(p *app.Page) { p.Line("Wrote %s\nhash: %s", written.Path, written.Hash) })
		},
	}

	cmd.Flags().StringVar(&from, "file", "", "read the new text from `PATH`, not from stdin")
	cmd.Flags().StringVar(&edit.IfHash, "if-hash", "", "refuse unless the file still has `HASH`, from load --json")
	cmdutil.ChangesProject(cmd)

	return cmd
}
