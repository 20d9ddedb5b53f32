package contextcmd

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
	"github.com/shelf-skills/shelf/skill"
)

// auditedFolder is the folder that audit was given, or "" for the project.
func auditedFolder(cmd *cobra.Command, args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	if cmd.Flags().Changed("since") || cmd.Flags().Changed("transcripts") {
		return "", fault.Usage("uses are counted for a project's skills, not for a folder's").
			WithHint("leave out the folder, or --since and --transcripts")
	}

	dir := args[0]
	if strings.EqualFold(filepath.Base(dir), skill.FileName) {
		dir = filepath.Dir(dir)
	}
	return dir, cmdutil.RefuseAddress(cmd, dir)
}

// suggestAuthoredFolder helps an author whose skills the audit did not find.
func suggestAuthoredFolder(a *app.App, project *resolver.Project, report *audit.Report) {
	foundSome := slices.ContainsFunc(report.Skills, func(s audit.Skill) bool {
		return s.Scope == audit.ScopeProject || s.Scope == audit.ScopeFolder
	})
	dir := filepath.Join(project.Root(), "skills")
	if foundSome || !fsx.Exists(dir) {
		return
	}

	if here, err := os.Getwd(); err == nil && fsx.RealPath(here) == project.Root() {
		dir = "./skills"
	}
	a.Note("this project installs no skills; to measure those that it offers, run: shelf audit %s", text.ShellWord(dir))
}
