package cli

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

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

func newLoadCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "load NAME [FILE]",
		Short:      "Print a skill's instructions or one of its files, a memory or a note",
		SuggestFor: []string{"read", "cat"},
		Example: `  shelf load code-review
  shelf load code-review references/checklist.md
  shelf load memory:deploy-window`,
		ValidArgsFunction: a.completeArgs(a.offerLoadable, a.offerSkillFiles),
		RunE: func(_ *cobra.Command, args []string) error {
			ix, err := a.index()
			if err != nil {
				return err
			}

			a.warnUninstalled()
			entry, err := a.findSkill(ix, args[0])
			if kind, _ := recall.Split(args[0]); len(args) == 1 && (kind != "" || fault.Is(err, fault.NotFound)) {
				if document, err := a.loadRecalled(args[0]); err == nil {
					return a.print(document, func(p *page) { p.content([]byte(document.Text)) })
				} else if kind != "" {
					return err
				}
			}

			if err != nil {
				return err
			}
			if len(args) == 2 {
				return a.printSkillFile(entry, args[1])
			}
			return a.printSkillBody(entry)
		},
	}

	a.globalFlag(cmd)
	return cmd
}

func (a *app) loadRecalled(name string) (*recall.Document, error) {
	store, err := a.recall()
	if err != nil {
		return nil, err
	}
	return store.Load(name)
}

func (a *app) printSkillBody(entry index.Entry) error {
	body, hash, err := recall.Body(entry)
	if err != nil {
		return err
	}

	files, err := entry.Files()
	if err != nil {
		return err
	}

	return a.print(loadReport{recall.Skill, entry, hash, body, files}, func(p *page) {
		p.content([]byte(strings.Trim(body, "\n") + "\n\n"))
		p.line("Skill folder: %s", entry.Dir)
		if len(files) > 0 {
			p.line("Other files (read one with: %s %s FILE):", a.scoped("shelf load"), text.ShellWord(entry.Name))
		}

		for _, file := range files[:min(len(files), maxFilesShown)] {
			p.line("- %s", text.Line(file))
		}

		if len(files) > maxFilesShown {
			p.line("and %d more, which --json lists", len(files)-maxFilesShown)
		}
	})
}

func (a *app) printSkillFile(entry index.Entry, name string) error {
	data, err := entry.ReadFile(name)
	if err != nil {
		return err
	}

	report := loadFileReport{Name: entry.Name, File: name, Hash: history.Hash(data)}
	if a.json && utf8.Valid(data) {
		report.Encoding, report.Content = "utf-8", string(data)
	} else if a.json {
		report.Encoding, report.Content = "base64", base64.StdEncoding.EncodeToString(data)
	}
	return a.print(report, func(p *page) { p.content(data) })
}
