package contextcmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver"
)

// auditExports are the forms of an audit that are meant for sharing.
type auditExports struct{ html, base string }

func (e *auditExports) flags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&e.html, "html", "", "also write the report as a page in `FILE`")
	cmd.Flags().StringVar(&e.base, "base", "", "print the change since the git `REF`, as Markdown")
	cmd.MarkFlagsMutuallyExclusive("base", "html")
}

func writeAuditPage(a *app.App, file string, report *audit.Report) error {
	if file == "" {
		return nil
	}

	content, err := report.HTML()
	if err != nil {
		return err
	}
	if err := fsx.WriteFile(file, content, 0o644); err != nil {
		return err
	}

	a.Note("wrote %s", file)
	return nil
}

// compareAudit compares a folder, or the project if folder is "".
func compareAudit(a *app.App, cmd *cobra.Command, folder, ref string) (err error) {
	ctx, stop := cmdutil.Interruptible(cmd)
	defer stop()

	var comparison *audit.Comparison
	if folder == "" {
		comparison, err = audit.Compare(ctx, resolver.Options{Dir: ".", Network: a.Network, Progress: a.ShowProgress}, ref)
	} else {
		comparison, err = audit.CompareFolder(ctx, folder, ref)
	}
	if err != nil {
		return err
	}
	return a.Print(comparison, func(p *app.Page) { p.Styled(app.Plain, comparison.Markdown()) })
}
