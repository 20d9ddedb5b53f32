package contextcmd

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/internal/memory/recall"
)

// A skill can hold thousands of files, and each name printed costs context.
const maxFilesShown = 100

type loadReport struct {
	Kind string `json:"kind"`
	index.Entry
	Hash  string   `json:"hash"` // of SKILL.md
	Body  string   `json:"body"`
	Files []string `json:"files"`
}

type loadFileReport struct {
	Name     string `json:"name"`
	File     string `json:"file"`
	Encoding string `json:"encoding"` // of Content: utf-8 or base64
	Content  string `json:"content"`
	Hash     string `json:"hash"`
}

func newLoadCmd(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "load NAME [FILE]",
		Short:      "Print a skill's instructions or one of its files, a memory or a note",
		SuggestFor: []string{"read", "cat"},
		Example: `  shelf load code-review
  shelf load code-review references/checklist.md
  shelf load memory:deploy-window`,
		ValidArgsFunction: complete.Args(a, complete.Loadable, complete.SkillFiles),
		RunE: func(_ *cobra.Command, args []string) error {
			ix, err := a.Index()
			if err != nil {
				return err
			}

			warnUninstalled(a)
			entry, err := a.FindSkill(ix, args[0])

			// A name means a memory or a note if its prefix says so, or if no skill has it.
			kind, _ := recall.Split(args[0])
			notASkill := kind != "" || fault.Is(err, fault.NotFound)
			if len(args) == 1 && notASkill {
				document, err := loadRecalled(a, args[0])
				if err == nil {
					return a.Print(document, func(p *app.Page) { p.Content([]byte(document.Text)) })
				}
				if kind != "" {
					return err
				}
			}

			if err != nil {
				return err
			}
			if len(args) == 2 {
				return printSkillFile(a, entry, args[1])
			}
			return printSkillBody(a, entry)
		},
	}

	cmdutil.GlobalFlag(a, cmd)
	return cmd
}

func loadRecalled(a *app.App, name string) (*recall.Document, error) {
	store, err := a.Recall()
	if err != nil {
		return nil, err
	}
	return store.Load(name)
}

func printSkillBody(a *app.App, entry index.Entry) error {
	body, hash, err := recall.Body(entry)
	if err != nil {
		return err
	}

	files, err := entry.Files()
	if err != nil {
		return err
	}

	return a.Print(loadReport{recall.Skill, entry, hash, body, files}, func(p *app.Page) {
		p.Content([]byte(strings.Trim(body, "\n") + "\n\n"))
		p.Line("Skill folder: %s", entry.Dir)
		if len(files) > 0 {
			p.Line("Other files (read one with: %s %s FILE):", a.Scoped("shelf load"), text.ShellWord(entry.Name))
		}

		for _, file := range files[:min(len(files), maxFilesShown)] {
			p.Line("- %s", text.Line(file))
		}

		if len(files) > maxFilesShown {
			p.Line("and %d more, which --json lists", len(files)-maxFilesShown)
		}
	})
}

func printSkillFile(a *app.App, entry index.Entry, name string) error {
	data, err := entry.ReadFile(name)
	if err != nil {
		return err
	}

	report := loadFileReport{Name: entry.Name, File: name, Hash: history.Hash(data)}
	if a.JSON && utf8.Valid(data) {
		report.Encoding, report.Content = "utf-8", string(data)
	} else if a.JSON {
		report.Encoding, report.Content = "base64", base64.StdEncoding.EncodeToString(data)
	}
	return a.Print(report, func(p *app.Page) { p.Content(data) })
}
