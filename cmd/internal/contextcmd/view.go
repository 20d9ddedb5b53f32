package contextcmd

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/view"
)

func newViewCmd(a *app.App) *cobra.Command {
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "view",
		Short: "See context, conversations and memories in a browser",
		Long: `See this project's context, conversations, memories and proposals in a browser.
The page is served to this machine only, and only under the key in its link.`,
		Example: "  shelf view\n  shelf view --no-open",
		RunE: func(cmd *cobra.Command, _ []string) error {
			root, dirs, err := a.Folders()
			if err != nil {
				return err
			}

			ctx, stop := cmdutil.Interruptible(cmd)
			defer stop()

			server, err := view.Listen(ctx, view.Options{Root: root, Dirs: dirs})
			if err != nil {
				return err
			}

			result := struct {
				URL string `json:"url"`
			}{server.URL()}
			if err := a.Print(result, func(p *app.Page) { p.Line("%s", result.URL) }); err != nil {
				return err
			}

			a.Note("Whoever has this link on this machine can read and edit what it shows. Ctrl-C stops it.")
			if noOpen {
				return server.Serve(ctx)
			}

			private, err := os.MkdirTemp("", "shelf-view-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(private)

			go func() {
				if err := server.OpenBrowser(ctx, private); err != nil {
					a.Warn("no browser was started (%v), so open the link yourself", err)
				}
			}()
			return server.Serve(ctx)
		},
	}

	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only print the link, and start no browser")
	return cmd
}
