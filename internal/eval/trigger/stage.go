package trigger

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/connect/setup"
	"github.com/shelf-skills/shelf/internal/eval/drive"
	"github.com/shelf-skills/shelf/skill"
)

// A stage is the copy of the project that every run starts in.
type stage struct {
	skills []drive.Skill // the subject first
	files  []skill.File  // the project's own, which bear on what the agent is told
	shelf  string        // the path of the shelf program
}

// newStage sets the subject among the project's other skills.
func newStage(subject Subject, project Project, agentID string) (stage, error) {
	s := stage{shelf: project.Shelf}
	s.skills = []drive.Skill{{Name: subject.Name, Files: subject.Bundle.Files, Shelved: subject.Shelved}}

	for _, entry := range project.Skills {
		if entry.Name == subject.Name {
			continue
		}
		rival, err := readRival(entry)
		if err != nil {
			return stage{}, err
		}
		s.skills = append(s.skills, rival)
	}

	hasBuiltin := slices.ContainsFunc(s.skills, func(s drive.Skill) bool { return s.Name == builtin.Name })
	hasShelved := slices.ContainsFunc(s.skills, func(s drive.Skill) bool { return s.Shelved })
	if hasShelved && !hasBuiltin {
		s.skills = append(s.skills, drive.Skill{Name: builtin.Name, Files: []skill.File{{Path: skill.FileName, Data: builtin.Document()}}})
	}

	if pointer := setup.Pointer(project.Root, agentID); pointer != "" {
		s.files = append(s.files, skill.File{Path: "AGENTS.md", Data: []byte(pointer)})
	}
	if agentID == agent.ClaudeCode {
		settings, err := listingSettings(project)
		if err != nil {
			return stage{}, err
		}
		s.files = append(s.files, settings)
	}
	return s, nil
}

// readRival reads only what decides whether a skill is chosen. Its scripts stay behind.
func readRival(entry index.Entry) (drive.Skill, error) {
	document, err := entry.ReadFile(filepath.Base(entry.Path))
	if err != nil {
		return drive.Skill{}, err
	}
	files := []skill.File{{Path: skill.FileName, Data: document}}

	const codexPolicy = "agents/openai.yaml"
	if policy, err := entry.ReadFile(codexPolicy); err == nil {
		files = append(files, skill.File{Path: codexPolicy, Data: policy})
	}
	return drive.Skill{Name: entry.Name, Files: files, Shelved: entry.Shelved}, nil
}

// listingSettings keeps those of Claude Code's settings that cut its listing, and no others.
func listingSettings(project Project) (skill.File, error) {
	settings := agent.ClaudeConfig(project.Root, project.Home).Settings()
	data, err := json.Marshal(struct {
		BudgetFraction float64           `json:"skillListingBudgetFraction,omitempty"`
		MaxDescription int               `json:"skillListingMaxDescChars,omitempty"`
		Overrides      map[string]string `json:"skillOverrides,omitempty"`
	}{settings.BudgetFraction, settings.MaxDescription, settings.Overrides})
	return skill.File{Path: ".claude/settings.json", Data: data}, err
}

// job is one prompt on this stage.
func (s stage) job(prompt string) drive.Job {
	job := drive.Job{Prompt: prompt, Skills: s.skills, Prepare: s.writeFiles}
	job.Allow = []string{"shelf search", "shelf load"}

	// With a home of its own, shelf neither finds the user's skills nor records anything.
	script := "#!/bin/sh\n" +
		`own="${TMPDIR:-$PWD}/.shelf-home"` + "\n" +
		`HOME="$own" USERPROFILE="$own" SHELF_HOME="$own" exec ` + text.ShellWord(filepath.ToSlash(s.shelf)) + ` "$@"` + "\n"
	job.Programs = []skill.File{{Path: "shelf", Exec: true, Data: []byte(script)}}
	return job
}

func (s stage) writeFiles(dir string) error {
	for _, file := range s.files {
		path := filepath.Join(dir, file.Path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, file.Data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// hash changes with anything that a run can see.
func (s stage) hash() string {
	files := slices.Clone(s.files)
	for _, one := range s.skills {
		for _, file := range one.Visible() {
			file.Path = fmt.Sprintf("%s/%t/%s", one.Name, one.Shelved, file.Path)
			files = append(files, file)
		}
	}

	slices.SortFunc(files, func(a, b skill.File) int { return cmp.Compare(a.Path, b.Path) })
	return skill.Hash(files)
}
