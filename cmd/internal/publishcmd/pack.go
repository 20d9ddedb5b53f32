package publishcmd

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/server/pack"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

type packOptions struct {
	output          string
	force           bool
	allowHiddenText bool
}

type packReport struct {
	Name     string          `json:"name"`
	Path     string          `json:"path"`
	Hash     string          `json:"hash"`
	Files    []string        `json:"files"`
	LeftOut  []skill.LeftOut `json:"left_out,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
}

func newPackCmd(a *app.App) *cobra.Command {
	var opts packOptions
	cmd := &cobra.Command{
		Use:        "pack [DIR]",
		Short:      "Write a skill as the zip that Claude's apps take",
		SuggestFor: []string{"zip"},
		Example:    "  shelf pack skills/release-notes\n  shelf pack skills/release-notes --output dist/notes.zip",
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := "."
			if len(args) > 0 {
				dir = args[0]
			}
			if err := cmdutil.RefuseAddress(cmd, dir); err != nil {
				return err
			}

			report, err := packSkill(dir, opts)
			if err != nil {
				return err
			}

			a.WarnAll(report.Warnings)
			return a.Print(report, report.render)
		},
	}

	cmd.Flags().StringVarP(&opts.output, "output", "o", "", "write to `FILE` (default: NAME.zip here, or beside the skill from inside it)")
	cmd.Flags().BoolVar(&opts.force, "force", false, "replace a file that is there already")
	cmdutil.HiddenTextFlag(cmd, &opts.allowHiddenText)
	return cmd
}

func packSkill(dir string, opts packOptions) (*packReport, error) {
	bundle, err := skill.Load(dir)
	if err != nil {
		return nil, err
	}
	if bundle.IsSet() {
		return nil, fault.New(fault.NoSkill, "%s is a set, and a zip holds one skill", dir).WithHint("pack each of its skills")
	}

	report := &packReport{Name: bundle.Folder, Hash: bundle.Hash(), LeftOut: bundle.LeftOut}
	for _, file := range bundle.Files {
		report.Files = append(report.Files, file.Path)
	}

	report.Warnings, err = registry.Check(bundle, dir, opts.allowHiddenText)
	if err != nil {
		return nil, err
	}
	for _, problem := range pack.UploadProblems(bundle) {
		report.Warnings = append(report.Warnings, "Claude's apps may refuse "+bundle.Folder+": "+problem)
	}
	for _, required := range bundle.Requires {
		report.Warnings = append(report.Warnings, bundle.Folder+" needs "+required.String()+", which is not in the zip")
	}

	report.Path, err = zipPath(dir, bundle.Folder+".zip", opts.output)
	if err != nil {
		return nil, err
	}

	data, err := pack.Skill(bundle)
	if err != nil {
		return nil, err
	}
	return report, writeZip(report.Path, data, opts.force)
}

// zipPath keeps the zip out of the skill, where it would be packed and published in turn.
func zipPath(dir, name, output string) (string, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	root = fsx.RealPath(root)

	path := name
	if output != "" {
		path = cmdutil.ExpandTilde(output)
		info, err := os.Stat(path)
		isFolder := os.IsPathSeparator(path[len(path)-1]) || (err == nil && info.IsDir())
		if isFolder {
			path = filepath.Join(path, name)
		}
	}

	absolute, err := filepath.Abs(path)
	switch {
	case err != nil:
		return "", err
	case !fsx.Within(root, fsx.RealPath(absolute)):
		return path, nil
	case output == "":
		return filepath.Join(filepath.Dir(root), name), nil
	}
	return "", fault.Usage("%s is inside the skill, and would become part of it", output).WithHint("give --output a file outside %s", root)
}

func writeZip(path string, data []byte, force bool) error {
	info, err := os.Lstat(path)
	if err != nil {
		return fsx.WriteFile(path, data, 0o644)
	}
	if !info.Mode().IsRegular() {
		return fault.New(fault.Exists, "%s is there already, and is not a plain file", path).WithHint("choose another name with --output")
	}

	old, err := fsx.ReadFile(path, int64(len(data)))
	unchanged := err == nil && bytes.Equal(old, data)
	if !unchanged && !force {
		return fault.New(fault.Exists, "%s is there already, with other content", path).
			WithHint("replace it with --force, or choose another name with --output")
	}
	return fsx.WriteFile(path, data, 0o644)
}

func (r *packReport) render(p *app.Page) {
	p.Styled(app.Green, "packed")
	p.Line(" %s into %s (%s)", r.Name, text.Line(r.Path), text.Count(len(r.Files), "file"))
	renderLeftOut(p, r.LeftOut)
}
